// Whether a CronJob's schedule parses, with the words of the library that the server uses.
#pragma once

#include "core/base/error.h"

MUST_USE bool cron_check(Arena *arena, Str schedule, Error *err);
