// One cluster's installation resources: the standard ones, overridden, annotated and fixed up.
#pragma once

#include "render/site/extras.h"
#include "render/site/standard.h"

// `scope` has the site's spec and the cluster. Appends to `resources`.
bool site_resources_generate(Render *render, Str folder, bool is_v2, SiteScope scope, const SiteExtraList *extras,
                             NodeList *resources);
