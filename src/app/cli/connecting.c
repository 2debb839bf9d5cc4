#include "app/cli/connecting.h"

const Option kubeconfig_options[] = {
    {"kubeconfig", 0, OPTION_TEXT, offsetof(KubeconfigChoice, path), "FILE",
     "how to reach the cluster (default: $KUBECONFIG, ~/.kube/config, or the pod's service account)"},
    {"context", 0, OPTION_TEXT, offsetof(KubeconfigChoice, context), "NAME", "the kubeconfig's context to use"},
    {0},
};

static void close_client(void *client)
{
    client_close(client);
}

Client *command_connect(const Invocation *call, const KubeconfigChoice *choice, Error *err)
{
    Client *client = client_open(choice, CLIENT_TIMEOUT_MS, err);
    arena_on_release(call->arena, close_client, client);
    return client;
}
