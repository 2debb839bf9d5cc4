// What a repository's .gitignore files leave out. Each is read when a path under it is first asked about.
#pragma once

#include "core/base/map.h"

// Start with {.arena = arena, .root = the repository's absolute path}.
typedef struct {
    Arena *arena;
    Str root;
    Map patterns;  // by folder
} GitIgnore;

// `path` is absolute and clean. Its folders are taken not to be ignored themselves, as when walking down.
bool gitignore_matches(GitIgnore *ignore, Str path, bool is_folder);
