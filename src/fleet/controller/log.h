// Logs for a machine to read: one JSON object a line, on stderr.
//
//     LOG(LOG_INFO, "created a replica", {"policy", .text = name});
#pragma once

#include "core/doc/literal.h"

typedef enum { LOG_INFO, LOG_WARNING, LOG_ERROR } LogLevel;

#define LOG(level, message, ...) log_line(level, message, (const Pair[]){__VA_ARGS__, {0}})

void log_line(LogLevel level, const char *message, const Pair *details);
