// What a kustomization's own fields do, in the order in which kustomize does it.
#pragma once

#include "render/kustomize/layer.h"

bool steps_generate(Layer *layer);
bool steps_transform(Layer *layer);
