// Go's unicode package: categories, scripts and simple case mappings of Unicode 15.
#pragma once

#include "core/gostd/utf8.h"

// The two-letter general category, such as "Lu". Unassigned runes are "Cn".
const char *unicode_category(Rune rune);

bool unicode_is_letter(Rune rune);
bool unicode_is_upper(Rune rune);
bool unicode_is_lower(Rune rune);
bool unicode_is_digit(Rune rune);  // decimal digits of any script
bool unicode_is_number(Rune rune);
bool unicode_is_punct(Rune rune);
bool unicode_is_symbol(Rune rune);
bool unicode_is_space(Rune rune);  // the White_Space property
bool unicode_is_print(Rune rune);  // letters, marks, numbers, punctuation, symbols and ' '

Rune unicode_to_upper(Rune rune);
Rune unicode_to_lower(Rune rune);
Rune unicode_to_title(Rune rune);

// Runes that differ only in case form a cycle. Returns the next in it: K, k, U+212A, K.
Rune unicode_simple_fold(Rune rune);

// The first rune from `rune` on that may have another case, or RUNE_MAX + 1.
Rune unicode_next_cased(Rune rune);

// Go's strings.TrimSpace.
Str unicode_trim_space(Str text);

// Calls `visit` with each range of a category ("Lu", "L") or script ("Greek"), in order. Case,
// spaces, dashes and underscores in the name do not matter. False if there is no such name.
typedef void UnicodeRangeVisitor(void *context, Rune first, Rune last);
bool unicode_visit_ranges(Str name, UnicodeRangeVisitor *visit, void *context);
