// A kind's fields as a flat list, whichever form its schema has.
#pragma once

#include "api/catalog/target.h"

typedef struct {
    Str path;              // "spec.ports[].name", with "{}" for the values of a map
    Str type;              // "string", "object" and so on; for a Go type also "int32", "quantity" and the like
    const Node *keywords;  // the rest of its own schema, such as an enum or a default; may be NULL
} KindField;

typedef VEC(KindField) KindFields;

// Parents come before their children. A type that contains itself is not entered again.
KindFields kind_fields(Arena *arena, const Target *target, const KindInfo *kind);
