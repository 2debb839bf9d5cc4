// Getting a credential from the program that a kubeconfig names (client.authentication.k8s.io).
#pragma once

#include "api/client/kubeconfig.h"

// Runs access->plugin and puts its token or certificate into `access`. `expires` is a timestamp, or 0 for never.
MUST_USE bool exec_plugin_run(Arena *arena, Access *access, int64_t *expires, Error *err);
