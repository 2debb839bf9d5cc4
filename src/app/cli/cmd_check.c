#include "app/check/check.h"
#include "app/cli/reporting.h"

typedef struct {
    CheckSettings check;
    ReportSettings report;
} Settings;

#define IN_CHECK(field) offsetof(Settings, check.field)

static const Option options[] = {
    {"target", 't', OPTION_COMMA_LIST, IN_CHECK(targets), "RELEASE",
     "what to check against; with several, what breaks on which is shown as a matrix (default: chosen from the kinds)",
     .instead_of_empty = "the name of a release"},
    {"since", 0, OPTION_TEXT, IN_CHECK(since), "REF", "check objects as updates of what this git revision deploys"},
    {"crd", 0, OPTION_LIST, IN_CHECK(crd_paths), "PATH",
     "CustomResourceDefinitions that the repository lacks; repeats"},
    {"exclude", 0, OPTION_LIST, IN_CHECK(excludes), "GLOB", "leave out files and folders that match; repeats"},
    {"var", 0, OPTION_LIST, IN_CHECK(variables), "NAME=VALUE", "a Flux variable that only the cluster has; repeats"},
    {"config", 0, OPTION_TEXT, IN_CHECK(config_path), "FILE", "the settings (default: the nearest .muster.yaml)"},
    {"baseline", 0, OPTION_TEXT, IN_CHECK(baseline_path), "FILE", "fail only on findings that are not in this file"},
    {"write-baseline", 0, OPTION_FLAG, IN_CHECK(writes_baseline), NULL, "record today's findings as the baseline"},
    {"jobs", 'j', OPTION_NUMBER, IN_CHECK(threads), "N", "threads to use (default: one for each core)"},
    {.kind = OPTION_GROUP, .offset = offsetof(Settings, report), .group = report_options},
    {0},
};

static int run(Invocation *call)
{
    Settings settings = {0};
    if (!options_parse(call, &settings))
        return call->exit_code;
    if (call->operands.len == 0)
        VEC_PUSH(call->arena, &call->operands, STR("."));
    settings.check.paths = call->operands;
    Report report = report_for(&settings.report);
    Error err;
    return check_run(call->arena, &settings.check, &report, &err) ? command_end_report(call, &report)
                                                                  : command_fail(call, "%s", err.message);
}

const Command cmd_check = {
    .name = "check",
    .summary = "find what a repository deploys, render it, and validate it",
    .operands = "[PATH...]",
    .description =
        "It takes in Flux clusters, kustomizations, Helm charts, SiteConfigs, policies and plain manifests.\n"
        "The default PATH is the working directory. What cannot be checked offline is counted, and is no finding.\n"
        "Exit codes: 0 if all is well, 1 for findings, 2 for bad usage or unreadable input.",
    .examples = "muster check\n"
                "muster check --since origin/main -o github\n"
                "muster check --target openshift-4.16..4.20\n",
    .options = options,
    .run = run,
};
