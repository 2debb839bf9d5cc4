// kubeconform's output forms, for when muster stands in for it. The frames are its bytes; what is wrong is in the API
// server's words, with a line number.
#pragma once

#include "app/report/report.h"

// For Report.format_data.
typedef struct {
    bool verbose, summary, from_stdin;

    // The JUnit form starts with totals, so it is held back until the end.
    Buf held;
    size_t suites;
    int64_t started_ms;
} KubeconformStyle;

#define KUBECONFORM_FORMAT_NAMES "text|json|junit|tap|pretty"
const ReportFormat *kubeconform_format(int index);
