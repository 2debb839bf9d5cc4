// `replacements`: copying a field of one object into fields of others.
#pragma once

#include "render/kustomize/layer.h"

// Each entry is a replacement, or the `path` of a file with one or a list of them.
bool replacements_apply(Layer *layer, const Node *entries);
