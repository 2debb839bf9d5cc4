// A decoded value in the shapes that the server's Go structs give it. The catalog has each struct's layout.
//
// `type` is the catalog's name for the value's type, such as "core.v1.PodSpec" or "[]string". A type or field whose
// layout the catalog lacks stays as it is.
#pragma once

#include "api/kube/findings.h"

// As the server stores and returns it: empty fields left out where Go does, and quantities in their canonical form.
const Node *go_stored(const Findings *findings, Str type, const Node *value);

// As messages show the server's internal structs: JSON with Go's field names, every field, in order.
Str go_shown(const Findings *findings, const char *type, const Node *value);

// Equal in meaning: 1024Mi is 1Gi, an empty list is none, and absent is zero unless the field is a pointer.
bool go_equal(const Findings *findings, const char *type, const Node *a, const Node *b);

// The unified diff of the two as internal structs, which some messages end with.
Str go_diff(const Findings *findings, const char *type, const Node *old, const Node *updated);
