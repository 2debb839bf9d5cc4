// Fields that name another object follow it when it is renamed, moved or given a hash.
#pragma once

#include "render/kustomize/layer.h"

bool references_follow(Layer *layer);
