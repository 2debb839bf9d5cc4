// The verdicts on custom resources and on their definitions.
#pragma once

#include "api/admission/admission.h"

// `old` is NULL for a create.
void custom_review(const Admission *admission, CrdDefinition *definition, Gvk gvk, const Node *old, Verdict *verdict);

// For a definition from the catalog. The object is not to blame for a fault in that, so it is skipped.
bool custom_can_apply(const Admission *admission, CrdDefinition *definition, const char *whose, Verdict *verdict);

// For a custom kind that the target itself serves.
void custom_review_served(const Admission *admission, const KindInfo *kind, const Node *old, Verdict *verdict);

// For an apiextensions.k8s.io/v1 CustomResourceDefinition. It and `old` have been decoded.
void custom_review_definition(const Admission *admission, const Node *crd, const Node *old, Verdict *verdict);
