// Objects that are deployed under another name than at an earlier revision, as after a file or a folder was renamed.
#pragma once

#include "app/check/deployments.h"

// The earlier forms of such objects, by the address of today's. An identity that several deployments have may be on
// several clusters, so it is followed only from one file of a folder to another.
Map moves_find(Arena *arena, const Deployments *earlier, const Deployments *now);

const Node *moves_earlier_form(const Map *moves, const Node *object);
