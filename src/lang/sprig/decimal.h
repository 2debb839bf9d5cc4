// Exact decimal arithmetic, which is how Sprig makes 0.1 + 0.2 come out as 0.3.
#pragma once

#include "core/base/str.h"

// digits * 10^exponent
typedef struct {
    const uint8_t *digits;  // least significant first, without leading zeros; zero has none
    size_t len;
    int64_t exponent;
    bool negative;
} Decimal;

// A finite number, by the shortest digits that read back as it.
Decimal decimal_from_float(Arena *arena, double number);
double decimal_to_float(Arena *arena, Decimal decimal);

Decimal decimal_add(Arena *arena, Decimal a, Decimal b);
Decimal decimal_multiply(Arena *arena, Decimal a, Decimal b);

// Rounded to 16 places, a half away from zero. The divisor is not zero.
Decimal decimal_divide(Arena *arena, Decimal a, Decimal b);
