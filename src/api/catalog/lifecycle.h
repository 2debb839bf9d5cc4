// What to say of a kind that is deprecated, gone, not there yet, or misspelt.
#pragma once

#include "api/catalog/target.h"

// The server's warning. Empty if the kind is not deprecated in this target.
Str kind_deprecation_warning(Arena *arena, const Target *target, const KindInfo *kind);

// What the target serves in a kind's place, following replacements that are themselves gone. NULL if nothing.
const KindInfo *kind_replacement(const Target *target, const KindInfo *kind);

// Why the target does not serve this, and what to write instead. Empty if we have no idea.
Str kind_unserved_hint(Arena *arena, const Target *target, Str api_version, Str kind);
