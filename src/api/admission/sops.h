// Files that SOPS has encrypted: a `sops` block at the top, and values that read ENC[...].
#pragma once

#include "core/doc/node.h"

bool sops_is_encrypted(const Node *object);

// Without the `sops` block, and with each encrypted value marked NODE_UNKNOWN.
const Node *sops_make_opaque(Arena *arena, const Node *object);

// Of an object that has been made opaque: whether we cannot even tell its kind.
bool sops_hides_type(const Node *object);
