// Which clusters a Placement or a PlacementRule chooses, for hubs that have no placement controller.
//
// Like the other deciding code here it only reads the Cluster that it is given, which may be a set of files.
#pragma once

#include "fleet/hub/kinds.h"

typedef struct {
    StrList clusters;    // sorted
    Str obstacle;        // why it cannot be decided here; `clusters` then means nothing
    Str shortfall;       // if fewer were chosen than wanted: the reason of the PlacementSatisfied condition
    Str caveat;          // a part of the Placement that was not followed
    int64_t changes_at;  // when a toleration runs out, or 0
} Choice;

// `current` is what it chooses now. Those clusters are preferred when only some are wanted, and then the first by name.
MUST_USE bool placement_choose(Arena *arena, Cluster *hub, const Node *placement, const StrList *current, int64_t now,
                               Choice *choice, Error *err);
