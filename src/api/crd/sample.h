// An object to start testing from.
//
// Each value is found by trial: candidates are made from the schema's keywords and put through its checks and rules.
// That does not solve every schema, so the caller should ask for the result's verdict.
#pragma once

#include "api/crd/crd.h"

// With `minimal` it has only the fields that it needs; otherwise every field that leaves it valid.
const Node *crd_sample(Arena *arena, const Crd *crd, const CrdVersion *version, int release, bool minimal);
