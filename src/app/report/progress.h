// One line on stderr that shows how far a long run has come. It appears only on a terminal, and only after a while.
#pragma once

#include "app/report/report.h"

typedef struct {
    bool enabled, shown;
    int64_t next_update;  // in milliseconds
} Progress;

Progress progress_start(void);

// Cheap enough to call after every commit. It flushes the report, so that findings and the line never mix.
void progress_update(Progress *progress, Report *report);

// Call before anything else is written to the terminal.
void progress_clear(Progress *progress);
