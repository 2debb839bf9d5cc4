// Base64 as Go's encoding/base64 has it: CR and LF are ignored, padding is required, and spare bits are not checked.
#pragma once

#include "core/base/buf.h"
#include "core/base/error.h"

typedef enum {
    BASE64_STANDARD = 0,
    BASE64_URL = 1 << 0,       // - and _ in place of + and /
    BASE64_UNPADDED = 1 << 1,  // Go's Raw encodings
} Base64Options;

void base64_add(Buf *out, Str bytes, unsigned options);
Str base64_encode(Arena *arena, Str bytes);

size_t base64_decoded_size(Str valid_text);

// Fails with "illegal base64 data at input byte N". `bytes` then holds what was decoded before the fault.
MUST_USE bool base64_decode_with(Arena *arena, Str text, unsigned options, Str *bytes, Error *err);
MUST_USE bool base64_decode(Arena *arena, Str text, Str *bytes, Error *err);
