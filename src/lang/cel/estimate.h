// The static cost of a checked program, as the API server estimates it.
//
// Costs depend on sizes. Literals and many calls give their own; for the rest the caller is asked about a *path*, which
// is a variable followed by field names, @items, @indices, @keys or @values.
#pragma once

#include "lang/cel/cel.h"

typedef struct CelPath {
    const struct CelPath *parent;
    Str step;
} CelPath;

typedef struct {
    bool (*max_size)(void *context, const CelPath *path, uint64_t *max);  // false if it does not know
    void *context;
} CelSizer;

typedef struct {
    CelRange cost;
    Str unsized;  // the first part whose unknown size made a cost boundless, as it was written; or empty
} CelEstimate;

// The sizer may be NULL.
CelEstimate cel_estimate(Arena *arena, const CelProgram *program, const CelSizer *sizer);
