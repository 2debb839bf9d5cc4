// `compat` for a person: findings against releases, and the range that the chart really supports.
#pragma once

#include "app/report/terminal.h"
#include "app/verify/compat.h"

void matrix_add(Buf *out, const Palette *palette, const CompatVerdicts *verdicts, const ChartMetadata *chart);

// The closing sentences: what the chart supports, and what its kubeVersion claims beyond that.
StrList matrix_conclusions(Arena *arena, const CompatVerdicts *verdicts, const ChartMetadata *chart);
