// Building one Flux Kustomization's folder, up to the substitution of variables.
#pragma once

#include "render/flux/flux.h"

// Fills the unit's objects. `root` is the repository's, as it is shown to the user.
bool unit_build(FluxUnit *unit, Str root, bool allows_gaps);
