// A value behind a feature gate, or an API that is off by default, is no fault where the repository turns it on, as it
// may in the configuration of Talos, kubeadm or k3s.
#pragma once

#include "app/check/deployments.h"

// Turns such causes into notes. `known` keeps what was found for the next call, in the deployments' arena.
void feature_gates_excuse(const Deployments *deployments, Map *known, Result *result);
