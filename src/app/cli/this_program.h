// Putting the running program in another place, under another name.
#pragma once

#include "core/base/error.h"

// Whether something is at the path that is neither this program, nor a copy of it, nor a link to either.
bool this_program_would_replace(const char *path);

// These replace what is at the path, and create its folder. A link beside the program is relative, so that the two can
// be moved together, as from DESTDIR.
MUST_USE bool this_program_link(Arena *arena, Str path, Error *err);
MUST_USE bool this_program_copy(Arena *arena, Str path, Error *err);
