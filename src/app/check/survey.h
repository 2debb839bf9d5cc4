// What is in a repository, from names alone: its charts, its kustomizations, and its other YAML and JSON files.
#pragma once

#include "core/base/map.h"

// Start with {.arena = arena, .excludes = globs}. Paths are clean, and C strings.
typedef struct {
    Arena *arena;
    StrList excludes;

    StrList charts;          // folders; nothing inside one is listed
    StrList kustomizations;  // folders
    StrList files;
    StrList failures;  // why a path could not be read
} Survey;

// Honours .gitignore, and leaves out hidden folders. A file that is named outright is taken whatever its name.
void survey_add(Survey *survey, Str path);

// Absolute and clean, so that two spellings of a path compare equal.
Str path_key(Arena *arena, Str path);
