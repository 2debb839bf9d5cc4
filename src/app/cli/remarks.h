// What a renderer had to say, on stderr.
#pragma once

#include "core/base/buf.h"
#include "render/input/render.h"

// A line "file:line:column: warning: ..." for each warning, and one with "error:" if the run failed.
void remarks_add(Buf *out, const Render *render);

// Writes the lines that are not in `seen`, since many sites or overlays may warn of one file. They join `seen`.
void remarks_print_new(Arena *arena, Map *seen, Str lines);

void remarks_print(const Render *render);
