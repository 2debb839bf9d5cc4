// What the commands that render a chart share: Helm's flags for values, and how a failure is shown.
#pragma once

#include "app/cli/command.h"
#include "render/chart/values.h"

// For a ValueFlags.
extern const Option value_options[];

// Prints each cause with its line and its hint. Returns EXIT_TROUBLE for bad input, and otherwise EXIT_FINDINGS.
int command_fail_with_chart(const Invocation *call, const ChartFailure *failure);
