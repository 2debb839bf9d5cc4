// `generators`, `transformers` and `validators`: kustomize's built-in plugins given as objects, and ours.
#pragma once

#include "render/kustomize/layer.h"

typedef enum { PLUGIN_GENERATOR, PLUGIN_TRANSFORMER, PLUGIN_VALIDATOR } PluginRole;

bool plugins_run(Layer *layer, PluginRole role);
