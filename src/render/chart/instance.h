// A chart as one release uses it: the tree of its enabled subcharts, under their aliases, and their values.
#pragma once

#include "render/chart/chart.h"
#include "render/chart/values.h"

enum { INSTANCE_LIMIT = 5000 };  // Aliases within aliases multiply.

typedef struct ChartInstance {
    const Chart *chart;
    ChartMetadata metadata;   // with the alias for its name, and only the enabled dependencies
    Str path;                 // "top/charts/sub", which starts the names of its templates
    const TmplMap *defaults;  // with its subcharts' and with what it imports
    VEC(struct ChartInstance *) children;
} ChartInstance;

// Applies aliases, tags, conditions and import-values.
const ChartInstance *instance_resolve(Arena *arena, const Chart *chart, const UserValues *given, ChartFailure *failure);

// What templates see as .Values: a new copy of the defaults, under the given values. A subchart's are under its name.
TmplMap *instance_values(Arena *arena, const ChartInstance *instance, const TmplMap *given, ChartFailure *failure);

// Checks each chart's values against its values.schema.json.
MUST_USE bool instance_check_schemas(const ChartInstance *instance, const UserValues *given, ChartFailure *failure);
