// Open Cluster Management's PolicyGenerator: from manifests to Policies, with their sets, Placements and bindings.
//
// It follows policy-generator-plugin, and also takes the PlacementRule settings of that plugin's earlier releases. The
// manifests keep their positions inside the policies; what is added has the position of the entry that asked for it.
#pragma once

#include "render/input/render.h"

// What the generator needs kustomize for.
typedef struct {
    void *context;
    bool (*build)(void *context, Str folder, const Node *at, NodeList *objects);

    // Applies strategic merge patches to `objects`. `openapi` is the path of a schema, or NULL.
    bool (*patch)(void *context, const NodeList *patches, const Node *openapi, NodeList *objects);
} PolicyGenTools;

bool policygen_is_config(const Node *document);

// Paths in the configuration are relative to `folder`, and manifests must lie under it. Appends to `objects`.
bool policygen_generate(Render *render, const PolicyGenTools *tools, Str folder, const Node *config, NodeList *objects);
