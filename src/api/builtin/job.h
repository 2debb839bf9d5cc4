// What Jobs and CronJobs share. Private to api/builtin.
#pragma once

#include "api/builtin/core/pod.h"

// All but the selector.
Check check_job_spec;
