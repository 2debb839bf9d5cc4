// The parts of `muster site` that have files of their own.
#pragma once

#include "app/cli/reporting.h"
#include "render/site/site.h"

extern const Command site_convert_command, site_install_plugin_command;

typedef struct {
    StrList targets, crd_paths;
    ReportSettings report;
} SiteCheckSettings;

// `muster site --check`, on the operands.
int site_check_run(Invocation *call, const SiteOptions *options, const SiteCheckSettings *settings);
