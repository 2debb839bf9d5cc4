// From a file's bytes to UTF-8 text.
#pragma once

#include "core/base/buf.h"

// As kubectl does: a byte order mark selects UTF-8 or UTF-16 and is dropped, and each invalid byte becomes U+FFFD.
// Clean UTF-8 is returned as it is.
Str encoding_to_utf8(Arena *arena, Str bytes);

typedef enum { ENCODING_UTF8, ENCODING_UTF16_LITTLE, ENCODING_UTF16_BIG } Encoding;

// Takes the byte order mark, if there is one, off the bytes.
Encoding encoding_take_mark(Str *bytes);

// Converts a stretch of UTF-16. Unless `is_last`, a character that the end cuts in two is left in `bytes`.
void encoding_add_utf16(Buf *out, Str *bytes, Encoding encoding, bool is_last);
