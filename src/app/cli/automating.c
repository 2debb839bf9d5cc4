#include "app/cli/automating.h"

const Option variable_options[] = {
    {"extra-vars", 0, OPTION_CHOICE, offsetof(VariableOptions, names), VARIABLE_NAMES_CHOICES,
     "upstream's names for Ansible's variables, or its design proposal's (default both)"},
    {"hub-name", 0, OPTION_TEXT, offsetof(VariableOptions, hub_name), "NAME",
     "the variable hub_cluster (default: OpenShift's base domain)"},
    {0},
};
