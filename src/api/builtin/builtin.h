// The defaults and rules of built-in kinds, which OpenAPI does not tell.
#pragma once

#include "api/catalog/target.h"
#include "api/kube/findings.h"

// `object` and `old` have been decoded; `old` is NULL for a create. Returns the object with its defaults.
const Node *builtin_admit(Findings *findings, const Target *target, const KindInfo *kind, const Node *object,
                          const Node *old);
