// The part of a repository that a run reports on.
//
// A base, a patch or a chart's template means nothing by itself. So the whole repository is rendered, whatever paths
// were named, and the objects that those paths have a part in are then picked out.
#pragma once

#include "app/check/deployments.h"

// Clean, without symbolic links and each once. A kustomization's file stands for its folder, and a file of a chart for
// the chart.
StrList scope_paths(Arena *arena, const StrList *named);

// The folder whose contents say how the paths are used. Empty if they are to be taken by themselves.
Str scope_surroundings(Arena *arena, const StrList *paths);

// Copies of the deployments that the paths have a part in, less their other objects and what is excluded.
DeploymentList scope_select(const Deployments *deployments, const Survey *survey, const StrList *paths);

// Whether one of the paths is this one, or holds it.
bool scope_holds(Arena *arena, const StrList *paths, Str path);
