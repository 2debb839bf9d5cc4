// A report format that keeps its results instead of printing them, so that they can be sifted first.
#pragma once

#include "app/check/review.h"

typedef struct {
    ReportPart part;  // first, so that the format can find the rest from it
    Report report;
    Arena *arena;
    Results results;
} Capture;

// Then give &capture->report and &capture->part to whatever reports.
void capture_start(Capture *capture, Arena *arena);
void capture_end(Capture *capture);
