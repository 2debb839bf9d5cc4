// The flags that change the server's limits on the cost of CEL.
#pragma once

#include "api/admission/crd_set.h"

// For each limit, values of the form N or CRD=N.
typedef struct {
    StrList of[LIMIT_COUNT];
} CostLimitSettings;

// Adds a line to `footnotes` for each change, since a verdict under other limits is not the server's.
MUST_USE bool cost_limits_read(Arena *arena, const CostLimitSettings *settings, CostLimitChanges *changes,
                               StrList *footnotes, Error *err);
