// Taking out of a verdict what a repository's files do not really get wrong.
#pragma once

#include "api/admission/admission.h"

// Keeps only what is wrong however the object is completed: unknown fields, wrong types and unknown enum values.
void temper_for_partial_object(Verdict *verdict);

// Drops the causes that are about a value such as $name, ${NAME}, <name> or {{ name }}. If those were all, the object
// counts as not checked.
void temper_for_placeholders(Verdict *verdict, bool is_substituted);

// An object whose CRD is in doubt counts as not checked.
void temper_for_rival_definitions(Verdict *verdict);
