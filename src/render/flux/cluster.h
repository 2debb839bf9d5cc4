// What the objects that are built so far tell of the cluster: where a source's files are, and what variables there are.
#pragma once

#include "render/flux/envsubst.h"
#include "render/flux/flux.h"

// Start with the first three.
typedef struct {
    Render *render;
    Str root;  // of the repository, as it is shown to the user
    const FluxOptions *options;
    Map objects;  // sources, ConfigMaps, Secrets and artifacts, by kind, namespace and name
} FluxCluster;

void cluster_learn(FluxCluster *cluster, const Node *object);

// Whether all that the Kustomization refers to has been seen. If not, a later build may still bring it.
bool cluster_knows_inputs(const FluxCluster *cluster, const Node *kustomization);

// Sets the unit's folder, or fails its run.
bool cluster_locate(const FluxCluster *cluster, FluxUnit *unit);

// NULL if the Kustomization substitutes nothing.
const Variables *cluster_variables(const FluxCluster *cluster, const Node *kustomization);

Str flux_namespace(const Node *object);
