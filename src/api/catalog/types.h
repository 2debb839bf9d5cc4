// From the catalog's frames to schemas, for one release. A type is built when it is first asked for, with all that it
// refers to.
#pragma once

#include "api/catalog/view.h"
#include "api/schema/schema.h"

// Start with {.arena = arena, .view = view}. For one thread at a time.
typedef struct {
    Arena *arena;
    const CatalogView *view;
    Map built;
} TypeCache;

// `name` is as the catalog writes types: "string", "core.v1.Pod", "[]int32", "{}quantity". It is borrowed.
const Schema *type_schema(TypeCache *cache, Str name);
