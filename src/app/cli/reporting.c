#include "app/cli/reporting.h"

const Option report_options[] = {
    {"output", 'o', OPTION_CHOICE, offsetof(ReportSettings, format), REPORT_FORMAT_NAMES, "the format (default text)"},
    {"fail-on-warning", 0, OPTION_FLAG, offsetof(ReportSettings, fail_on_warning), NULL,
     "exit with 1 if there is a warning"},
    {"quiet", 'q', OPTION_FLAG, offsetof(ReportSettings, quiet), NULL, "in text, print only what fails the run"},
    {0},
};

Report report_for(const ReportSettings *settings)
{
    return (Report){report_format(settings->format), .quiet = settings->quiet,
                    .warnings_fail = settings->fail_on_warning};
}

int command_end_report(const Invocation *call, Report *report)
{
    Error err;
    report->command = call->name;
    report->operands = call->operands;
    if (!report_end(report, &err))
        return command_fail(call, "%s", err.message);
    const Tally *tally = &report->tally;
    if (tally_total(tally) == 0)
        terminal_write_diagnostic(str_format(call->arena, "%.*s: no objects were found\n", STR_ARG(call->name)));
    if (tally->results[STATUS_ERROR])
        return EXIT_TROUBLE;
    return tally->results[STATUS_INVALID] || (report->warnings_fail && tally->warnings) ? EXIT_FINDINGS : EXIT_OK;
}
