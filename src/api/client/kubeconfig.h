// Finding a server and credentials, as kubectl does.
//
// The source is the file that was named, else the files of $KUBECONFIG, else ~/.kube/config, else the service account
// of the pod that we run in. Where files disagree, the first wins. Paths are relative to the file that has them.
#pragma once

#include "core/doc/node.h"
#include "core/sys/http.h"

typedef struct {
    Str path, context;           // each may be empty
    Str service_account_folder;  // empty for where Kubernetes mounts it
} KubeconfigChoice;

typedef struct {
    Str server;     // without a final slash
    Str context;    // the one that was used; empty in a pod
    Str namespace;  // of the context or the service account, or "default"
    HttpRoute route;
    Str authorization;  // the header's value
    StrList impersonation;

    // An exec plugin that has still to be run (see exec_plugin.h), with the cluster entry that it may ask for.
    const Node *plugin, *cluster;
    Str plugin_folder;
} Access;

// Reads every file that is involved, so calling it again picks up rotated tokens and certificates.
MUST_USE bool kubeconfig_load(Arena *arena, const KubeconfigChoice *choice, Access *access, Error *err);
