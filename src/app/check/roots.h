// Finding the builds that a repository's deployers start from, and running them.
#pragma once

#include "app/check/deployments.h"

void roots_find_flux_clusters(Deployments *deployments, const Survey *survey);

// Builds those that nothing else uses, and gives the folders of the others, by path_key.
Map roots_find_kustomizations(Deployments *deployments, const Survey *survey);

void roots_build(Deployments *deployments, Str folder);
