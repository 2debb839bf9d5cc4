// Making a text that a pattern is likely to match. Assertions are ignored, so the caller must try it.
#pragma once

#include "core/base/str.h"

// The text grows towards `length` bytes where the pattern lets it. Another `variant` makes other choices.
Str regex_sample(Arena *arena, Str pattern, size_t length, size_t variant);
