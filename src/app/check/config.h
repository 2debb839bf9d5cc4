// .muster.yaml: a repository's settings for `muster check`. docs/check.md describes the keys.
#pragma once

#include "core/base/error.h"
#include "core/doc/node.h"

#define CONFIG_FILE_NAME ".muster.yaml"
enum { CONFIG_VERSION = 1 };

// One way in which a chart is deployed.
typedef struct {
    Str path;
    StrList value_files;
    Str release_name, namespace;
    const Node *origin;      // the object that asks for this, if it is not .muster.yaml
    const Node *values;      // a map, or the text of one
    const Node *parameters;  // as Argo CD has them
} ChartUse;

// Every part that is given must match. `file` is a glob.
typedef struct {
    Str file, kind, name, field, rule;
} Silence;

// Paths have been made relative to the working directory. A zeroed Config is that of a repository with no file.
typedef struct {
    Str folder;  // that the file is in
    StrList targets, crd_paths, excludes;
    StrList typed_excludes;  // of the command line, which may also match a path as it is typed
    StrList variables;       // NAME=VALUE
    VEC(ChartUse) charts;
    VEC(Silence) silences;
    Str baseline;
} Config;

// The nearest folder at or above `path` that has an entry of this name, as a path from the working directory. The
// search ends at a repository's root. Empty if there is none.
Str folder_above_with(Arena *arena, Str path, Str name);

// Errors start with the file and the place.
MUST_USE bool check_config_read(Arena *arena, Str path, Config *config, Error *err);

// What `muster init` writes.
Str config_template(void);
