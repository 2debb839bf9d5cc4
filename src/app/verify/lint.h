// What `helm lint` 4.2 says of a chart that could be loaded.
#pragma once

#include "render/chart/render.h"

typedef struct {
    bool has_errors;
    Str messages;  // each "[SEVERITY] path: text" and a newline
} LintReport;

// `unchecked` gets what was passed over.
LintReport lint_chart(Arena *arena, const Chart *chart, const UserValues *values, StrList *unchecked);
