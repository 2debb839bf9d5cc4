#include "app/cli/automating.h"
#include "app/cli/controlling.h"
#include "fleet/automation/automation.h"

enum { MOST_JOBS = 256, LONGEST_PLAYBOOK_SECONDS = 7 * 24 * 3600 };

typedef struct {
    HubOptions hub;
    AutomationOptions automation;
} Settings;

#define IN_AUTOMATION(field) offsetof(Settings, automation.field)

static const Option options[] = {
    {"decide-placements", 0, OPTION_FLAG, offsetof(Settings, hub.decide_placements), NULL,
     "fill in placement decisions, on a hub where no other controller does"},
    {"ansible-runner", 0, OPTION_CHOICE, IN_AUTOMATION(runner), RUNNER_CHOICES,
     "who runs AnsibleJobs: the AWX operator (the default), AWX directly, or ansible-playbook here"},
    {"awx-ca-file", 0, OPTION_TEXT, IN_AUTOMATION(awx_ca_path), "FILE",
     "the authority of AWX's certificate (default: the system's)"},
    {"playbook-dir", 0, OPTION_TEXT, IN_AUTOMATION(playbook_folder), "FOLDER", "the playbooks of the local runner"},
    {"playbook-seconds", 0, OPTION_NUMBER, IN_AUTOMATION(playbook_seconds), "N",
     "end a local playbook after this long (default 1800)"},
    {"max-ansible-jobs", 0, OPTION_NUMBER, IN_AUTOMATION(most_jobs), "N",
     "local playbooks, or requests to AWX, at once (default 4)"},
    {.kind = OPTION_GROUP, .offset = IN_AUTOMATION(variables), .group = variable_options},
    {.kind = OPTION_GROUP, .offset = offsetof(Settings, hub.controller), .group = controller_options},
    {0},
};

static int run(Invocation *call)
{
    Settings settings = {{CONTROLLER_DEFAULTS}, AUTOMATION_DEFAULTS};
    if (!options_parse(call, &settings) || !controller_options_check(call, &settings.hub.controller))
        return call->exit_code;
    const AutomationOptions *automation = &settings.automation;
    if (automation->most_jobs < 1 || automation->most_jobs > MOST_JOBS)
        return command_usage_error(call, "--max-ansible-jobs must be from 1 to %d", MOST_JOBS);
    if (automation->playbook_seconds < 1 || automation->playbook_seconds > LONGEST_PLAYBOOK_SECONDS)
        return command_usage_error(call, "--playbook-seconds must be from 1 to %d", LONGEST_PLAYBOOK_SECONDS);
    if (automation->playbook_folder.len && automation->runner != RUNNER_LOCAL)
        return command_usage_error(call, "--playbook-dir goes with --ansible-runner local");
    if (automation->awx_ca_path.len && automation->runner != RUNNER_AWX)
        return command_usage_error(call, "--awx-ca-file goes with --ansible-runner awx");
    Error err;
    HubExtension extension;
    if (!automation_extension(call->arena, automation, &extension, &err) || !hub_run(&settings.hub, extension, &err))
        return command_fail(call, "%s", err.message);
    return EXIT_OK;
}

const Command cmd_hub = {
    .name = "hub",
    .summary = "hand policies to a fleet's clusters, gather their status, and start Ansible on violations",
    .description = "It runs until SIGTERM, and logs JSON lines to stderr.",
    .examples = "muster hub --kubeconfig hub.yaml\n"
                "muster hub --decide-placements --metrics-bind-address :8383\n"
                "muster hub --ansible-runner local --playbook-dir playbooks/\n",
    .options = options,
    .run = run,
};
