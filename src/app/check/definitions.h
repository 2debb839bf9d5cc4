// Learning a repository's CustomResourceDefinitions.
#pragma once

#include "app/check/deployments.h"

// Those of the `selected` deployments win over those of the rest of the repository.
void definitions_learn(const DeploymentList *selected, const DeploymentList *all, CrdSet *crds);
