// What a renderer said, as part of a report.
#pragma once

#include "app/report/report.h"
#include "render/input/render.h"

// Adds the run's failure and errors as causes, and its warnings as notes. A failure that is no fault of the files
// makes the result skipped.
void result_add_render(Arena *arena, Result *result, const Render *render);
