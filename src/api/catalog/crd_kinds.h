// The kinds that a CustomResourceDefinition makes a cluster serve.
#pragma once

#include "api/catalog/target.h"

typedef struct {
    Str api_version, kind;
    Str defined_with;  // the definition's own apiVersion, which the cluster must serve too
    Str deprecation;   // the server's warning, if the version is deprecated
} CrdKind;

typedef VEC(CrdKind) CrdKinds;

// Appends a kind for each served version, if the object is a definition. It takes v1beta1 too.
void crd_kinds_add(Arena *arena, CrdKinds *kinds, const Node *object);

// The same for each object of a YAML or JSON text, and the items of Lists. The result does not point into the text.
bool crd_kinds_read(Arena *arena, CrdKinds *kinds, const Source *source, Error *err);
