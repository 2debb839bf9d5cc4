// Taking out of a verdict what a repository's files do not really get wrong.
#pragma once

#include "api/admission/admission.h"

#define STAND_IN_RELEASE "release-name"
#define NEEDS_VALUES "it needs values; name them in .muster.yaml"

// Keeps only what is wrong however the object is completed: unknown fields, wrong types and unknown enum values.
void temper_for_partial_object(Verdict *verdict);

// Drops the causes that are about a value such as $name, ${NAME}, <name> or {{ name }}. If those were all, the object
// counts as not checked. `is_substituted` says that Flux has been over it.
void temper_for_placeholders(Verdict *verdict, bool is_substituted);

// An object whose CRD is in doubt counts as not checked.
void temper_for_rival_definitions(Verdict *verdict);

// For a chart whose release is not known. A name may be too long only because of the one that stands in for it, and
// where other values files lie about, what is required may come from those.
void temper_for_unknown_release(Verdict *verdict, bool has_other_values);

// Drops the server's remark that rules were not run, which only follows from other causes and would outlive them.
void temper_for_unrun_rules(Verdict *verdict);
