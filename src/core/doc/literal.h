// Writing small trees in code.
//
//     MAP_OF(arena, {"kind", .text = STR("Lease")}, {"spec", MAP_OF(arena, {"holderIdentity", .text = name})})
//
// A pair with neither a node nor any text is left out, as with Go's `omitempty`.
#pragma once

#include "core/doc/node.h"

typedef struct {
    const char *key;
    const Node *value;
    Str text;
} Pair;

#define MAP_OF(arena, ...) node_map_of(arena, (const Pair[]){__VA_ARGS__, {0}})

// The pairs end with one that has no key.
const Node *node_map_of(Arena *arena, const Pair *pairs);

const Node *node_list_of(Arena *arena, const NodeList *items);
const Node *node_list_or_nothing(Arena *arena, const NodeList *items);  // NULL if there are none
const Node *node_list_of_strings(Arena *arena, const StrList *strings);
bool node_list_has_string(const Node *list, Str string);
