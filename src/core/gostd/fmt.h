// How Go's fmt writes one boolean, number or string under a verb, its flags, a width and a precision.
//
// Widths count characters. A function that returns false has written nothing: the verb does not apply to the type.
#pragma once

#include "core/gostd/utf8.h"

// The zero value with a verb is that verb alone.
typedef struct {
    Rune verb;
    bool plus, minus, sharp, space, zero;
    bool has_precision;
    size_t width, precision;
} FmtSpec;

void fmt_add_padded(Buf *out, const FmtSpec *spec, Str text);

bool fmt_add_bool(Buf *out, const FmtSpec *spec, bool value);
bool fmt_add_int(Buf *out, const FmtSpec *spec, int64_t value);
bool fmt_add_uint(Buf *out, const FmtSpec *spec, uint64_t value);
bool fmt_add_float(Buf *out, const FmtSpec *spec, double value);
bool fmt_add_string(Buf *out, const FmtSpec *spec, Str value);
