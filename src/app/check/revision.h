// A repository's files as they were at a git revision, in a temporary folder. The repository itself is not touched.
#pragma once

#include "core/base/error.h"

// Returns the folder, which is removed when the arena is released; or nothing, on failure.
Str revision_check_out(Arena *arena, Str repository, Str revision, Error *err);
