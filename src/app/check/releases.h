// Objects that ask for a folder of this repository to be deployed: Argo CD's Applications and ApplicationSets, and
// Flux's HelmReleases. One that pins another revision says nothing of today's files, and is passed over.
#pragma once

#include "app/check/config.h"
#include "app/check/remotes.h"

typedef struct {
    const Node *object;
    const Node *source;  // of an Application; NULL for a HelmRelease
    Str folder;
    Str name;             // "Application shop"
    Str made_by;          // the deployment that has the object
    ChartUse chart;       // without a path unless the folder is a chart, and all of its values are known
    const Node *missing;  // the path or values file that the repository certainly lacks
} Release;

typedef VEC(Release) ReleaseList;

void releases_add(Arena *arena, Str repository, const Remotes *remotes, const Node *object, ReleaseList *releases);

// Whether Argo CD builds the folder as `kustomize build` would.
bool release_is_plain_build(const Release *release);
