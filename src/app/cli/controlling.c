#include "app/cli/controlling.h"

#include "app/cli/connecting.h"

enum { MOST_WORKERS = 256, SHORTEST_LEASE_SECONDS = 2, LONGEST_LEASE_SECONDS = 3600 };

#define SETTING(field) offsetof(ControllerOptions, field)

const Option controller_options[] = {
    {.kind = OPTION_GROUP, .offset = SETTING(kubeconfig), .group = kubeconfig_options},
    {"metrics-bind-address", 0, OPTION_TEXT, SETTING(metrics_address), "[HOST]:PORT",
     "serve /metrics, /healthz and /readyz there"},
    {"health-probe-bind-address", 0, OPTION_TEXT, SETTING(health_address), "[HOST]:PORT",
     "serve /healthz and /readyz there"},
    {"leader-elect", 0, OPTION_FLAG, SETTING(leader_elect), NULL,
     "work only while holding a Lease (the default; =false for one process alone)"},
    {"leader-election-namespace", 0, OPTION_TEXT, SETTING(lease_namespace), "NAME",
     "where the Lease is (default: the pod's or the context's)"},
    {"lease-seconds", 0, OPTION_NUMBER, SETTING(lease_seconds), "N",
     "how long a standby waits for a leader that has died (default 15)"},
    {"workers", 0, OPTION_NUMBER, SETTING(workers), "N", "policies to work on at once (default 4)"},
    {0},
};

bool controller_options_check(Invocation *call, const ControllerOptions *options)
{
    if (call->operands.len)
        call->exit_code = command_usage_error(call, "unexpected argument \"%s\"", call->operands.items[0].ptr);
    else if (options->workers < 1 || options->workers > MOST_WORKERS)
        call->exit_code = command_usage_error(call, "--workers must be from 1 to %d", MOST_WORKERS);
    else if (options->lease_seconds < SHORTEST_LEASE_SECONDS || options->lease_seconds > LONGEST_LEASE_SECONDS)
        call->exit_code = command_usage_error(call, "--lease-seconds must be from %d to %d", SHORTEST_LEASE_SECONDS,
                                              LONGEST_LEASE_SECONDS);
    else
        return true;
    return false;
}
