// The verdict on a custom resource by a bundled add-on's schema.
//
// The cluster may run another version of the add-on, so a field or a version that the schema lacks is only a warning.
#pragma once

#include "api/admission/admission.h"
#include "api/catalog/addons.h"

// `old` is NULL for a create.
void addon_review(const Admission *admission, const AddonKind *kind, const Node *old, Verdict *verdict);
