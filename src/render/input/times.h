// go-yaml v3 reads a bare date as a time, and writes it back in full: 2024-03-01 becomes 2024-03-01T00:00:00Z.
#pragma once

#include "core/doc/node.h"

// The tree with its times spelt out, as strings with TAG_TIMESTAMP. What has none is shared.
const Node *times_spelt_out(Arena *arena, const Node *node);
