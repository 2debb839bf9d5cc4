// The map of policies against clusters, as the data that report/page/fleet.js reads.
#pragma once

#include "app/plan/plan.h"

const Node *html_map_node(Arena *arena, const Plan *plan);
