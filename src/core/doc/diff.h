// Unified diffs of text, with the hunks that Python's difflib and its Go port choose.
//
// That algorithm takes the longest run of equal lines and recurses on both sides of it, so its hunks differ from those
// of diff(1). Policies show these diffs in their status, where people compare them byte for byte.
#pragma once

#include "core/base/buf.h"

typedef struct {
    Str label;  // follows "--- " or "+++ "
    Str text;   // split at each line feed, so a final one is followed by an empty line
} DiffSide;

// Adds nothing if the texts are equal. `context` is the number of unchanged lines around each change.
void diff_add_unified(Buf *out, DiffSide before, DiffSide after, size_t context);
