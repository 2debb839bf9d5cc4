// The group of options that fills a CostLimitSettings.
#pragma once

#include "app/cli/command.h"
#include "app/validate/cost_limits.h"

extern const Option cost_limit_options[];
