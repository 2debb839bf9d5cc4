// Comparing a policy's status with the one that was expected, in the way and the words of upstream's dry run.
//
// Only what is expected is looked at. Scalars compare by their text, and each expected item of a list must match some
// actual one.
#pragma once

#include "core/doc/node.h"

typedef struct {
    bool matches;
    Str text;
    const Node *expected;
} ExpectationLine;

typedef VEC(ExpectationLine) ExpectationLines;

bool expectation_compare(Arena *arena, const Node *expected, const Node *actual, ExpectationLines *lines);
