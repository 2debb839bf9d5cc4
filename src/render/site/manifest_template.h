// Extra manifests that are Go templates, which see `.Role` and the cluster as `.Data`.
#pragma once

#include "render/site/manifest.h"

// Start with {.cluster = cluster}. It is converted when a template first needs it.
typedef struct {
    const Node *cluster;
    const struct TmplValue *converted;
} SiteTemplateData;

// Output that is only white space gives NULL without failing.
const SiteManifest *site_template_render(Render *render, Str path, const Node *at, Str role, SiteTemplateData *data);
