// A run of `muster check`: find what a repository deploys, render it, judge it, and report each finding once.
#pragma once

#include "app/report/report.h"

// As the command line gives them. Targets replace those of .muster.yaml; the other lists add to its own.
typedef struct {
    StrList paths;
    StrList targets, crd_paths, excludes, variables;
    Str config_path, since, baseline_path;
    bool writes_baseline;
    int64_t threads;
} CheckSettings;

// Begins the report, and the caller ends it. False, with the report not begun, for bad settings.
MUST_USE bool check_run(Arena *arena, const CheckSettings *settings, Report *report, Error *err);
