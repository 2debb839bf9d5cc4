// The field specs that hold in a kustomization: the defaults, and what `configurations` and `crds` add.
#pragma once

#include "render/kustomize/field_spec.h"

// Stands for the defaults. Read it through configuration_specs.
extern const Configuration configuration_defaults;

// At least those that can apply to the kind; all, if it is empty.
const SpecList *configuration_specs(Render *render, const Configuration *configuration, SpecUse use, Str kind);

// From a file of `configurations`.
const Configuration *configuration_of_file(Render *render, const Node *document);

// From a file of `crds`, which holds OpenAPI definitions by type name.
const Configuration *configuration_of_definitions(Render *render, const Node *definitions);

// Either may be NULL. The result is NULL if both are, or after a failure.
const Configuration *configuration_merge(Render *render, const Configuration *first, const Configuration *second);
