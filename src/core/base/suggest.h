// "Did you mean": the nearest of some names to one that was mistyped.
//
//     Suggestion nearest = {.typed = name};
//     for (...) suggestion_offer(&nearest, candidate);
//     if (nearest.best.len) ...
#pragma once

#include "core/base/str.h"

typedef struct {
    Str typed;
    Str best;  // empty until a candidate is near enough; the first of equals
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, Str candidate);
