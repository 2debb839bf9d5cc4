// The subcommands of `muster policy` that read their input as upstream's dry run does.
#pragma once

#include "app/cli/command.h"

extern const Command policy_dryrun_command, policy_namespaces_command;
