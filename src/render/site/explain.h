// Where each of a cluster's extra manifests came from, as text.
#pragma once

#include "render/site/site.h"

void site_explain(Arena *arena, Buf *out, Str file, const SiteCluster *cluster);
