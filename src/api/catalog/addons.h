// The schemas of common add-ons, such as Flux and cert-manager. No target serves them: they are a best guess at a kind
// for which nobody has given a definition.
#pragma once

#include "api/catalog/target.h"

typedef struct {
    Str title;  // "Flux 2.9"
    Gvk gvk;
    Str plural;
    bool namespaced;
    StrList versions;  // that the add-on serves the kind in; gvk.version need not be among them
} AddonKind;

// False if no add-on has the kind in any version.
bool addon_find_kind(Arena *arena, Gvk gvk, AddonKind *kind);

// A CustomResourceDefinition with just the kind's version, which must be one that is served.
const Node *addon_definition(Arena *arena, const AddonKind *kind);
