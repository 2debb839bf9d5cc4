// Template values as Go's fmt prints them.
//
// A mistake in a format is output, as in Go: "%!d(string=a)". These return false, having written a part, only when a
// value contains itself or the text passes TMPL_TEXT_LIMIT.
#pragma once

#include "lang/template/value.h"

#define TMPL_UNPRINTABLE_TEXT "the value contains itself, or its text is longer than 64 MiB"

bool tmpl_print(Buf *out, TmplValue value);  // %v

// Sprint, which puts a space between two values unless either is a string; Sprintln; Sprintf.
bool tmpl_sprint(Buf *out, const TmplValue *values, size_t count);
bool tmpl_sprintln(Buf *out, const TmplValue *values, size_t count);
bool tmpl_sprintf(Buf *out, Str format, const TmplValue *values, size_t count);

// As an action shows its result: nothing is "<no value>", and a pointer is followed.
bool tmpl_print_result(Buf *out, TmplValue value);
