// The verdict on a custom resource.
#pragma once

#include "api/admission/admission.h"

void custom_review(const Admission *admission, const Node *crd, Gvk gvk, Verdict *verdict);
