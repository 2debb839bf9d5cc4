// The three ways to list patches.
#pragma once

#include "render/kustomize/layer.h"

// An entry of `patches`: strategic merge or JSON, inline or in a file, with or without a target.
bool patches_apply(Layer *layer, const Node *entry);

// All of `patchesStrategicMerge`. Each entry is a path, or the patches themselves.
bool patches_apply_strategic(Layer *layer, const Node *entries);

// An entry of `patchesJson6902`, whose operations are under `inline_key` unless they are in a file.
bool patches_apply_json(Layer *layer, const Node *entry, const char *inline_key);

// A strategic merge patch, on the one object that it names.
bool patches_apply_object(Layer *layer, const Node *patch, const Node *entry);
