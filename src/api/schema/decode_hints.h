// Advice on why a value did not decode. Each gives the empty string when it has none, and none repeats the value,
// which may be secret.
#pragma once

#include "api/kube/findings.h"
#include "api/schema/schema.h"

Str hint_for_unknown_field(const Findings *findings, const Field *field, const Schema *parent,
                           const Schema *grandparent);
Str hint_for_wrong_type(const Schema *schema, const Node *value);
Str hint_for_quantity(const Node *value);
