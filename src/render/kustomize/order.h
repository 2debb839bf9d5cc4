// The order in which kustomize prints objects: what others need comes first, and webhooks last.
#pragma once

#include "render/kustomize/resource.h"

int order_compare_kinds(Gvk a, Gvk b);

// `options` is a kustomization's sortOptions. NULL means the usual order.
bool order_resources(Render *render, ResourceList *resources, const Node *options);
