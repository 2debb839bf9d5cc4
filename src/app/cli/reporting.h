// The options and exit codes of every command that prints a report of findings.
#pragma once

#include "app/cli/command.h"
#include "app/report/report.h"

typedef struct {
    int format;
    bool quiet, fail_on_warning;
} ReportSettings;

extern const Option report_options[];  // for an OPTION_GROUP

Report report_for(const ReportSettings *settings);

// Ends the report, says so if it is empty, and returns the exit code.
int command_end_report(const Invocation *call, Report *report);
