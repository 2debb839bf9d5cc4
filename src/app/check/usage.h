// Which files and folders are a part of something else, and so are not judged by themselves.
#pragma once

#include "app/check/deployments.h"

bool usage_has(const Deployments *deployments, Str path);
void usage_add(Deployments *deployments, Str path);

// Whether it lies in a folder that a generator takes whole.
bool usage_covers(const Deployments *deployments, Str path);

// A generator's configuration names its own inputs, from `folder`.
void usage_add_generator_inputs(Deployments *deployments, Str folder, Str path);

// Adds all that it names. False for a component, which is nothing by itself.
bool usage_read_kustomization(Deployments *deployments, Str folder);
