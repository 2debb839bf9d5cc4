// Ignition configs, as the Machine Config Operator reads and merges them.
#pragma once

#include "render/input/render.h"

// Reads a config of version 2.0 to 2.2 or 3.0 to 3.4 as one of version 3.2. Keys that its version lacks are dropped.
const Node *ignition_read(Render *render, const Node *config);

// Lays `later` over `earlier`. Both come from ignition_read.
const Node *ignition_merge(Arena *arena, const Node *earlier, const Node *later);
