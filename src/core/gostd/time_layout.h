// What formatting and parsing share: cutting a layout into literal text and fields.
#pragma once

#include "core/base/buf.h"

typedef enum {
    LAYOUT_END,
    LAYOUT_YEAR,
    LAYOUT_SHORT_YEAR,
    LAYOUT_MONTH,
    LAYOUT_MONTH_NAME,
    LAYOUT_WEEKDAY_NAME,
    LAYOUT_DAY,
    LAYOUT_YEAR_DAY,
    LAYOUT_HOUR,
    LAYOUT_HOUR12,
    LAYOUT_MINUTE,
    LAYOUT_SECOND,
    LAYOUT_FRACTION,  // ".000" or ",999"
    LAYOUT_MERIDIEM,
    LAYOUT_ZONE_NAME,
    LAYOUT_OFFSET,  // "-07:00" and the like, or with "Z" for UTC
} LayoutFieldKind;

typedef struct {
    Str literal;   // what comes before the field
    Str spelling;  // the field as the layout has it, which says how it is padded or punctuated
    LayoutFieldKind kind;
} LayoutField;

// Takes the next field off `layout`. The last one is LAYOUT_END, with the remaining text.
LayoutField time_layout_next(Str *layout);

// Quotes as the errors of Go's time package do: every byte outside ASCII is escaped.
void time_quote(Buf *out, Str text);
