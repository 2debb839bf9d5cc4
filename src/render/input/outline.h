// Objects that code makes, written as YAML with holes.
#pragma once

#include "core/doc/node.h"

// In `yaml`, a value that is just `$0` to `$9` stands for that one of `values`, and its key or item is left out if that
// is NULL. All else gets the position of `at`.
const Node *outline_fill(Arena *arena, const char *yaml, const Node *at, const Node *const *values);

#define OUTLINE(arena, yaml, at, ...) outline_fill(arena, yaml, at, (const Node *const[]){__VA_ARGS__})
