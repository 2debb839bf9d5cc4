// The values that a chart is rendered with in a repository.
#pragma once

#include "app/check/config.h"
#include "render/chart/values.h"

// Its files, then its inline values, then its parameters.
MUST_USE bool chart_use_values(const ChartUse *use, UserValues *values, ChartFailure *failure);

// Whether files such as values-production.yaml lie in it, so that its own values need not be enough.
bool chart_has_other_values(Arena *arena, Str folder);
