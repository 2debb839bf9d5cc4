// What a SiteConfig says that a ClusterInstance cannot. Both take decoded values, and warn of each loss.
#pragma once

#include "render/input/render.h"

void losses_of_site(Render *render, const Node *spec);
void losses_of_cluster(Render *render, const Node *cluster);
