// What is in a repository, from names alone: its charts, its kustomizations, and its other YAML and JSON files.
#pragma once

#include "app/check/config.h"
#include "core/base/map.h"

// Start with {.arena = arena, .config = config, .root = the repository's folder}. Paths are clean, and C strings.
typedef struct {
    Arena *arena;
    const Config *config;
    Str root;

    StrList charts;          // folders; nothing inside one is listed
    StrList kustomizations;  // folders
    StrList files;
    StrList failures;  // why a path could not be read
    Map seen;          // by path_key, so that paths which overlap list nothing twice
} Survey;

// Honours .gitignore, and leaves out hidden folders. A file that is named outright is taken whatever its name.
void survey_add(Survey *survey, Str path);

// The same for what lies around the paths that were added, where nothing is a failure.
void survey_add_surroundings(Survey *survey, Str folder);

bool survey_has_excludes(const Survey *survey);
bool survey_excludes(const Survey *survey, Arena *scratch, Str path, Str key);

bool folder_is_chart(Arena *arena, Str folder);

Str path_between(Arena *arena, Str folder, Str path);

// The shortest way from the working directory.
Str path_from_here(Arena *arena, Str path);

// Absolute and clean, so that two spellings of a path compare equal.
Str path_key(Arena *arena, Str path);
