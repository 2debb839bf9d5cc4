#include "core/gostd/time_layout.h"

#include "core/base/ascii.h"

// A spelling comes before any that is a prefix of it.
static const struct {
    char spelling[10];
    LayoutFieldKind kind;
} fields[] = {
    {"2006", LAYOUT_YEAR},
    {"01", LAYOUT_MONTH},
    {"02", LAYOUT_DAY},
    {"15", LAYOUT_HOUR},
    {"03", LAYOUT_HOUR12},
    {"04", LAYOUT_MINUTE},
    {"05", LAYOUT_SECOND},
    {"06", LAYOUT_SHORT_YEAR},
    {"002", LAYOUT_YEAR_DAY},
    {"__2", LAYOUT_YEAR_DAY},
    {"_2", LAYOUT_DAY},
    {"1", LAYOUT_MONTH},
    {"2", LAYOUT_DAY},
    {"3", LAYOUT_HOUR12},
    {"4", LAYOUT_MINUTE},
    {"5", LAYOUT_SECOND},
    {"Z070000", LAYOUT_OFFSET},
    {"Z07:00:00", LAYOUT_OFFSET},
    {"Z0700", LAYOUT_OFFSET},
    {"Z07:00", LAYOUT_OFFSET},
    {"Z07", LAYOUT_OFFSET},
    {"-070000", LAYOUT_OFFSET},
    {"-07:00:00", LAYOUT_OFFSET},
    {"-0700", LAYOUT_OFFSET},
    {"-07:00", LAYOUT_OFFSET},
    {"-07", LAYOUT_OFFSET},
    {"January", LAYOUT_MONTH_NAME},
    {"Jan", LAYOUT_MONTH_NAME},
    {"Monday", LAYOUT_WEEKDAY_NAME},
    {"Mon", LAYOUT_WEEKDAY_NAME},
    {"MST", LAYOUT_ZONE_NAME},
    {"PM", LAYOUT_MERIDIEM},
    {"pm", LAYOUT_MERIDIEM},
};

// The length of a fraction such as ".000" at the start of `text`, or 0.
static size_t fraction_length(Str text)
{
    if (text.len < 2 || (text.ptr[0] != '.' && text.ptr[0] != ','))
        return 0;
    char digit = text.ptr[1];
    if (digit != '0' && digit != '9')
        return 0;
    size_t length = 2;
    while (length < text.len && text.ptr[length] == digit)
        length++;
    return length < text.len && ascii_is_digit(text.ptr[length]) ? 0 : length;
}

// "Janet" and "Month" are words, and "_2006" is an underscore and a year.
static bool is_false_match(Str text, Str spelling)
{
    if (str_eq(spelling, STR("Jan")) || str_eq(spelling, STR("Mon")))
        return text.len > 3 && text.ptr[3] >= 'a' && text.ptr[3] <= 'z';
    return str_has_prefix(text, STR("_2006"));
}

static LayoutField field_at(Str text)
{
    size_t fraction = fraction_length(text);
    if (fraction > 0)
        return (LayoutField){.spelling = {text.ptr, fraction}, .kind = LAYOUT_FRACTION};

    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (fields[i].spelling[0] != text.ptr[0])
            continue;
        Str spelling = {fields[i].spelling, strlen(fields[i].spelling)};
        if (str_has_prefix(text, spelling) && !is_false_match(text, spelling))
            return (LayoutField){.spelling = spelling, .kind = fields[i].kind};
    }
    return (LayoutField){.spelling = STR(""), .kind = LAYOUT_END};
}

LayoutField time_layout_next(Str *layout)
{
    LayoutField field = {.spelling = STR(""), .kind = LAYOUT_END};
    size_t start = 0;
    for (; start < layout->len; start++) {
        field = field_at(str_skip(*layout, start));
        if (field.kind != LAYOUT_END)
            break;
    }
    field.literal = (Str){layout->ptr, start};
    *layout = str_skip(*layout, start + field.spelling.len);
    return field;
}

void time_quote(Buf *out, Str text)
{
    buf_add_byte(out, '"');
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        if (c < ' ' || c >= 0x80)
            buf_printf(out, "\\x%02x", c);
        else
            buf_printf(out, "%s%c", c == '"' || c == '\\' ? "\\" : "", c);
    }
    buf_add_byte(out, '"');
}
