// What Flux does to an object after kustomize has built it.
#pragma once

#include "render/flux/envsubst.h"
#include "render/input/render.h"

// With NULL for `variables` nothing is substituted, but values with a ${ are still marked unknown: the Kustomization
// in the cluster may have variables that the repository does not show.
const Node *post_build_substitute(Render *render, const Variables *variables, const Node *object);

// The Kustomization's commonMetadata.
const Node *post_build_add_metadata(Arena *arena, const Node *object, const Node *common);
