// JSON patches (RFC 6902), with the liberties that kustomize's library takes: `replace` may add a key, and an index
// may count from the end.
#pragma once

#include "render/input/render.h"

// `operations` is a list of maps. `subject` names the object in messages.
const Node *json_patch_apply(Render *render, const Node *object, const Node *operations, const char *subject);
