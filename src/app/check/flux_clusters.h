// Finding where Flux starts: the folder that `flux bootstrap` wrote, or else a file or a root kustomization with Flux
// Kustomizations that no other such start leads to.
#pragma once

#include "app/check/deployments.h"

// What kustomizations name must have been marked as used. `folders` are those that are no components.
void flux_clusters_find(Deployments *deployments, const Survey *survey, const StrList *folders);
