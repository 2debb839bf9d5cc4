// What a repository deploys, found with no set-up.
//
// Flux's clusters come first, then the kustomizations that nothing else uses, the manifests and SiteConfigs that none
// of those uses, and last the charts, with the values that any of these give them. So a base, a patch or a generator's
// input is judged only through what uses it. All but charts and sites are rendered here; those two depend on the
// target.
#pragma once

#include "app/check/config.h"
#include "app/check/releases.h"
#include "app/check/survey.h"
#include "app/report/report.h"
#include "app/validate/objects.h"
#include "render/flux/flux.h"

typedef enum { DEPLOYMENT_BUILD, DEPLOYMENT_CHART, DEPLOYMENT_SITES, DEPLOYMENT_FILE } DeploymentKind;

typedef struct {
    DeploymentKind kind;
    Str path;
    Str name;  // the same in every revision of the repository: it has no part of the path above the root

    VEC(FoundObject) objects;
    const FluxUnit *build;
    ChartUse chart;
    bool is_configured;  // .muster.yaml, an Application or a HelmRelease says how the chart is deployed
    StrList site_files;
    VEC(Result) failures;  // of a file that does not parse
    bool may_be_partial;   // a file that looks like a patch that is not in use
    bool is_unlisted;      // stands for a folder that could not be read
} Deployment;

typedef VEC(Deployment) DeploymentList;

#define UNRENDERED_TEMPLATE "templated YAML that nothing here renders"

typedef struct {
    Str file;
    Str folder;  // that it is counted under
    const char *reason;
} UncheckedFile;

// Start with {.arena = arena, .root = the repository's folder, .config = config}.
typedef struct {
    Arena *arena;
    Str root;
    const Config *config;
    bool sites_without_manifests;  // optional; see SiteOptions

    DeploymentList all;
    Map by_name;
    ReleaseList releases;
    Map patched_kinds;  // that Flux Kustomizations patch, and that so may be incomplete in any other build
    VEC(UncheckedFile) unchecked;
    bool has_unreachable_builds;

    Remotes remotes;
    struct RenderCache *cache;
    Map used;  // files and folders, by path_key
} Deployments;

void deployments_find(Deployments *deployments, const Survey *survey);

// For those that find them.
void deployments_add_build(Deployments *deployments, const FluxUnit *unit, Str name, bool through_flux);

// A file without the `needle` is not parsed.
bool deployments_file_holds(const Deployments *deployments, Str path, Str needle,
                            bool (*is_wanted)(const Node *object));

// A path as it would be written from the repository's root.
Str deployments_relative(const Deployments *deployments, Arena *arena, Str path);

// A map's key for one object, as against all that equal it. It points at the pointer, which must last as long.
static inline Str address_key(const Node *const *object)
{
    return (Str){(const char *)object, sizeof *object};
}
