// The keys of a kustomization, and of the parts of it that built-in plugins take too.
#pragma once

#include "render/input/shape.h"

extern const Shape kustomization_shape[], metadata_shape[], target_shape[], patch_shape[], image_shape[],
    replica_shape[], replacement_shape[], generator_shape[], secret_generator_shape[], chart_shape[],
    chart_globals_shape[], value_targets_shape[];

// How kustomize reads the settings of a plugin, which is more loosely than a kustomization.
#define SHAPE_AS_PLUGIN (SHAPE_ANY_CASE | SHAPE_LOOSE_SCALARS | SHAPE_WARN_UNKNOWN)
