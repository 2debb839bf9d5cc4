// The checks themselves. Each sets the result's outcome and reason, which are in chart-verifier's words where it has
// some.
#pragma once

#include "app/verify/verification.h"

typedef void CheckFunction(Verification *v, CheckResult *result);

CheckFunction verify_readme, verify_api_version, verify_tests, verify_values, verify_values_schema, verify_kube_version,
    verify_no_crds, verify_lint, verify_no_csi, verify_images, verify_on_cluster, verify_annotations, verify_signature,
    verify_notes, verify_compat;
