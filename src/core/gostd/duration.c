#include "core/gostd/duration.h"

#include "core/gostd/time_layout.h"

#include <inttypes.h>

// The magnitude of the most negative duration.
#define MAGNITUDE_LIMIT (UINT64_C(1) << 63)

static const struct {
    char name[4];
    uint64_t nanoseconds;
} units[] = {
    {"ns", 1},
    {"us", DURATION_MICROSECOND},
    {"\u00b5s", DURATION_MICROSECOND},  // the micro sign
    {"\u03bcs", DURATION_MICROSECOND},  // the Greek letter
    {"ms", DURATION_MILLISECOND},
    {"s", DURATION_SECOND},
    {"m", DURATION_MINUTE},
    {"h", DURATION_HOUR},
};

// One "1.5h" of a duration.
typedef struct {
    Str whole, fraction, unit;
} Term;

static Str take_while(Str *text, bool (*wanted)(char))
{
    Str run = {text->ptr, 0};
    while (run.len < text->len && wanted(text->ptr[run.len]))
        run.len++;
    *text = str_skip(*text, run.len);
    return run;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_unit_character(char c)
{
    return c != '.' && !is_digit(c);
}

static Term take_term(Str *text)
{
    Term term = {.whole = take_while(text, is_digit)};
    if (str_has_prefix(*text, STR("."))) {
        *text = str_skip(*text, 1);
        term.fraction = take_while(text, is_digit);
    }
    term.unit = take_while(text, is_unit_character);
    return term;
}

// Reads as many of `digits` as fit, and returns how many that was.
static size_t read_digits(Str digits, uint64_t *out)
{
    size_t count = 0;
    for (*out = 0; count < digits.len && *out <= MAGNITUDE_LIMIT / 10; count++) {
        uint64_t next = *out * 10 + (uint64_t)(digits.ptr[count] - '0');
        if (next > MAGNITUDE_LIMIT)
            break;
        *out = next;
    }
    return count;
}

static uint64_t fraction_of(Str digits, uint64_t unit)
{
    uint64_t numerator;
    double denominator = 1;
    for (size_t count = read_digits(digits, &numerator); count > 0; count--)
        denominator *= 10;
    return (uint64_t)((double)numerator * ((double)unit / denominator));
}

static uint64_t unit_size(Str name)
{
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (str_eq(name, str_from(units[i].name)))
            return units[i].nanoseconds;
    }
    return 0;
}

static bool fail(Error *err, const char *problem, Str unit, Str text)
{
    if (!err)
        return false;
    Buf subject = {0};
    if (unit.len > 0) {
        time_quote(&subject, unit);
        buf_add(&subject, STR(" in duration "));
    }
    time_quote(&subject, text);
    error_set(err, "time: %s %.*s", problem, STR_ARG(buf_str(&subject)));
    buf_free(&subject);
    return false;
}

static bool fail_invalid(Error *err, Str text)
{
    return fail(err, "invalid duration", STR(""), text);
}

bool duration_parse(Str text, int64_t *nanoseconds, Error *err)
{
    bool negative = str_has_prefix(text, STR("-"));
    Str rest = negative || str_has_prefix(text, STR("+")) ? str_skip(text, 1) : text;
    if (rest.len == 0)
        return fail_invalid(err, text);
    if (str_eq(rest, STR("0")))
        rest = STR("0s");

    uint64_t total = 0;
    while (rest.len > 0) {
        Term term = take_term(&rest);
        uint64_t count, unit = unit_size(term.unit);
        if (term.whole.len + term.fraction.len == 0 || read_digits(term.whole, &count) < term.whole.len)
            return fail_invalid(err, text);
        if (term.unit.len == 0)
            return fail(err, "missing unit in duration", term.unit, text);
        if (unit == 0)
            return fail(err, "unknown unit", term.unit, text);
        if (count > MAGNITUDE_LIMIT / unit)
            return fail_invalid(err, text);
        uint64_t amount = count * unit + fraction_of(term.fraction, unit);
        if (amount > MAGNITUDE_LIMIT - total)
            return fail_invalid(err, text);
        total += amount;
    }
    if (!negative && total == MAGNITUDE_LIMIT)
        return fail_invalid(err, text);
    *nanoseconds = (int64_t)(negative ? -total : total);
    return true;
}

// Writes amount / unit, with no trailing zeros in the fraction.
static void put_decimal(Buf *out, uint64_t amount, uint64_t unit, const char *suffix)
{
    buf_printf(out, "%" PRIu64 "%s", amount / unit, amount % unit ? "." : "");
    for (amount %= unit; amount > 0; amount %= unit) {
        unit /= 10;
        buf_add_byte(out, (char)('0' + amount / unit));
    }
    buf_add_c(out, suffix);
}

void duration_format(Buf *out, int64_t nanoseconds)
{
    uint64_t amount = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;
    if (nanoseconds < 0)
        buf_add_byte(out, '-');
    if (amount >= DURATION_HOUR)
        buf_printf(out, "%" PRIu64 "h", amount / DURATION_HOUR);
    if (amount >= DURATION_MINUTE)
        buf_printf(out, "%" PRIu64 "m", amount / DURATION_MINUTE % 60);

    if (amount >= DURATION_SECOND || amount == 0)
        put_decimal(out, amount % DURATION_MINUTE, DURATION_SECOND, "s");
    else if (amount >= DURATION_MILLISECOND)
        put_decimal(out, amount, DURATION_MILLISECOND, "ms");
    else if (amount >= DURATION_MICROSECOND)
        put_decimal(out, amount, DURATION_MICROSECOND, "\u00b5s");
    else
        put_decimal(out, amount, 1, "ns");
}

double duration_seconds(int64_t nanoseconds)
{
    int64_t whole = nanoseconds / DURATION_SECOND;
    return (double)whole + (double)(nanoseconds % DURATION_SECOND) / 1e9;
}
