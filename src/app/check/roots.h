// Finding the builds that a repository's deployers start from, and running them.
#pragma once

#include "app/check/deployments.h"

// Builds Flux's clusters and the kustomizations that nothing else uses. Gives the folders of the others, by path_key.
Map roots_find(Deployments *deployments, const Survey *survey);

void roots_build(Deployments *deployments, Str folder);
