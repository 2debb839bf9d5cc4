// The text of Helm's --set flags: `a.b[0]=x,c={1,2}`.
#pragma once

#include "core/base/error.h"
#include "lang/template/value.h"

enum { ASSIGNMENT_DEPTH_LIMIT = 30, ASSIGNMENT_INDEX_LIMIT = 65536 };

// How what follows "=" is read.
typedef enum {
    ASSIGN_TYPED,    // true, false, null and decimal integers are those; all else is a string
    ASSIGN_STRING,   // always a string
    ASSIGN_JSON,     // a JSON value
    ASSIGN_FILE,     // the name of a file, whose contents are the value
    ASSIGN_LITERAL,  // all the rest of the text, in which no character is special
} AssignmentKind;

MUST_USE bool assignments_apply(Arena *arena, Str text, AssignmentKind kind, TmplMap *values, Error *err);
