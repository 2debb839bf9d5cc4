// From the catalog's frames to schemas, for one release. A type is built when it is first asked for, with all that it
// refers to.
#pragma once

#include "api/schema/schema.h"
#include "core/base/map.h"

// Start with {.arena = arena, .release = release}. For one thread at a time.
typedef struct {
    Arena *arena;
    int release;
    Map built;
} TypeCache;

// `name` is as the catalog writes types: "string", "core.v1.Pod", "[]int32", "{}quantity". It is borrowed.
const Schema *type_schema(TypeCache *cache, Str name);
