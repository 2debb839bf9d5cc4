// The options that shape an Ansible job's variables, in the hub and offline.
#pragma once

#include "app/cli/command.h"
#include "fleet/automation/variables.h"

extern const Option variable_options[];  // for an OPTION_GROUP of a VariableOptions
