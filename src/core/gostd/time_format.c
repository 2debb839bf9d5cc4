#include "core/gostd/time.h"
#include "core/gostd/time_layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// A number is as wide as its spelling, and "_" asks for spaces where zeros would be.
static void put_number(Buf *out, int64_t number, Str spelling)
{
    int width = (int)spelling.len;
    if (spelling.ptr[0] == '_')
        buf_printf(out, "%*" PRId64, width, number);
    else
        buf_printf(out, "%.*" PRId64, width, number);
}

static void put_name(Buf *out, const char *name, Str spelling)
{
    buf_printf(out, spelling.len == 3 ? "%.3s" : "%s", name);
}

static void put_fraction(Buf *out, int32_t nanos, Str spelling)
{
    char digits[16];
    snprintf(digits, sizeof digits, "%09d", nanos);
    size_t count = spelling.len - 1 < 9 ? spelling.len - 1 : 9;
    while (spelling.ptr[1] == '9' && count > 0 && digits[count - 1] == '0')
        count--;
    if (count > 0)
        buf_printf(out, "%c%.*s", spelling.ptr[0], (int)count, digits);
}

static void put_offset(Buf *out, int32_t offset, Str spelling)
{
    if (offset == 0 && spelling.ptr[0] == 'Z') {
        buf_add_byte(out, 'Z');
        return;
    }
    int seconds = abs(offset);
    const char *colon = str_contains(spelling, STR(":")) ? ":" : "";
    buf_printf(out, "%c%02d", offset <= -60 ? '-' : '+', seconds / 3600);
    if (spelling.len > 3)
        buf_printf(out, "%s%02d", colon, seconds / 60 % 60);
    if (spelling.len > 6)
        buf_printf(out, "%s%02d", colon, seconds % 60);
}

static int64_t field_number(LayoutFieldKind kind, const CivilTime *civil)
{
    switch (kind) {
    case LAYOUT_YEAR:
        return civil->year;
    case LAYOUT_SHORT_YEAR:
        return civil->year < 0 ? 0 : civil->year % 100;
    case LAYOUT_MONTH:
        return civil->month;
    case LAYOUT_DAY:
        return civil->day;
    case LAYOUT_YEAR_DAY:
        return civil->year_day;
    case LAYOUT_HOUR:
        return civil->hour;
    case LAYOUT_HOUR12:
        return (civil->hour + 11) % 12 + 1;
    case LAYOUT_MINUTE:
        return civil->minute;
    default:
        return civil->second;
    }
}

void time_format(Buf *out, Time time, Str layout)
{
    CivilTime civil = time_civil(time);
    TimeOffset offset = time_offset(time);
    for (;;) {
        LayoutField field = time_layout_next(&layout);
        buf_add(out, field.literal);
        switch (field.kind) {
        case LAYOUT_END:
            return;
        case LAYOUT_MONTH_NAME:
            put_name(out, time_month_name(civil.month), field.spelling);
            break;
        case LAYOUT_WEEKDAY_NAME:
            put_name(out, time_weekday_name(civil.weekday), field.spelling);
            break;
        case LAYOUT_FRACTION:
            put_fraction(out, time.nanos, field.spelling);
            break;
        case LAYOUT_MERIDIEM:
            buf_add_byte(out, (field.spelling.ptr[0] == 'P' ? "AP" : "ap")[civil.hour >= 12]);
            buf_add_byte(out, field.spelling.ptr[1]);
            break;
        case LAYOUT_ZONE_NAME:
            if (offset.abbreviation[0])
                buf_printf(out, "%s", offset.abbreviation);
            else
                put_offset(out, offset.seconds, STR("-0700"));
            break;
        case LAYOUT_OFFSET:
            put_offset(out, offset.seconds, field.spelling);
            break;
        default:
            put_number(out, field_number(field.kind, &civil), field.spelling);
        }
    }
}
