// Evaluating while keeping the value and cost of each part, to show why an expression came out as it did.
//
// The program is planned again with a recording step around each part that was written, so what runs is what always
// runs, at the same cost. Constants have no record. Of a loop's iterations, only those that decided it are kept.
#pragma once

#include "lang/cel/cel.h"

typedef struct CelTrace {
    Str text;  // the part as it was written; for an iteration, which one it is and its variables
    bool is_iteration;
    CelValue value;
    uint64_t cost;
    VEC(struct CelTrace *) parts;
    size_t iterations;  // how many a loop made
    bool to_blame;      // it is where a false result, or an error, comes from

    const struct CelExpr *expr;
    CelValue variables[2];
    size_t index;
} CelTrace;

// The result, as cel_evaluate gives it, is the value of the root.
const CelTrace *cel_explain(CelEval *eval, const CelProgram *program, const CelValue *values);

// A trace drawn as a tree. A line is its three parts, one after another, and holds no control characters.
typedef struct {
    Str branches, text, result;
    bool to_blame;
} CelTraceLine;

typedef VEC(CelTraceLine) CelTraceLines;

CelTraceLines cel_trace_lines(Arena *arena, const CelTrace *trace);
