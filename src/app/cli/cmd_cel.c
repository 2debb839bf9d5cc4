// muster cel: each subcommand is in a file cel_NAME.c.
#include "app/cli/cel_session.h"

static const Command *const subcommands[] = {&cel_eval_command, &cel_repl_command, &cel_cost_command,
                                             &cel_sample_command, NULL};

const Command cmd_cel = {
    .name = "cel",
    .summary = "evaluate, explain and price CEL expressions as Kubernetes does",
    .examples = "muster cel eval \"'a,b'.split(',').size()\"\n"
                "muster cel repl --crd crd.yaml --at spec --self widget.yaml\n"
                "muster cel cost crd.yaml\n",
    .subcommands = subcommands,
};
