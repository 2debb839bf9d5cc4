// Merging the MachineConfigs of one role into one, as the Machine Config Operator does.
#pragma once

#include "render/input/render.h"

Str machine_config_role(const Node *config);
Str machine_config_merged_file(Arena *arena, Str role);

// Sorts `configs` by name. A conflict between them is reported at `asked_at`.
const Node *machine_config_merge(Render *render, Str role, NodeList *configs, const Node *asked_at);
