// Telling YAML that is broken from a template of YAML, in whichever language.
#pragma once

#include "core/base/str.h"

// For a text that does not parse at the line `failing`.
bool template_explains_failure(Str text, uint32_t failing);
