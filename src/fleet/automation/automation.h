// PolicyAutomations in the hub: a violation becomes an AnsibleJob, and a runner may then run it.
//
// One event gives one job. A job's name is fixed by the automation's version (plan.h), and a job stays labelled as
// unrecorded until the automation's status has it, so a crash at any point is made good by the next pass.
#pragma once

#include "fleet/automation/variables.h"
#include "fleet/hub/hub.h"

typedef enum { RUNNER_OPERATOR, RUNNER_AWX, RUNNER_LOCAL } RunnerKind;
#define RUNNER_CHOICES "operator|awx|local"

typedef struct {
    VariableOptions variables;
    RunnerKind runner;
    int64_t most_jobs;  // that the runner works on at once
    Str awx_ca_path;
    Str playbook_folder;
    int64_t playbook_seconds;
} AutomationOptions;

#define AUTOMATION_DEFAULTS \
    { \
        .most_jobs = 4, .playbook_seconds = 1800 \
    }

// Checks the options, and prepares what the runner needs. The extension lives as long as the arena.
MUST_USE bool automation_extension(Arena *arena, const AutomationOptions *options, HubExtension *extension, Error *err);
