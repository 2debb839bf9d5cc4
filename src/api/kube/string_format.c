#include "api/kube/string_format.h"

#include "core/base/ascii.h"
#include "core/gostd/duration.h"
#include "core/gostd/mail.h"
#include "core/gostd/netip.h"
#include "core/gostd/strconv.h"
#include "core/gostd/unicode.h"
#include "core/gostd/url.h"

#define BLANKS "\t\n\f\r "

static bool is_hex(int c)
{
    return c > 0 && ascii_hex_value(c) >= 0;
}

// Takes up to `most` characters of a class off the text, and returns how many.
static size_t take(Str *text, bool (*wanted)(int c), size_t most)
{
    size_t count = 0;
    while (count < most && count < text->len && wanted(text->ptr[count]))
        count++;
    *text = str_skip(*text, count);
    return count;
}

static bool take_one_of(Str *text, const char *set)
{
    bool found = text->len > 0 && text->ptr[0] && strchr(set, text->ptr[0]);
    *text = str_skip(*text, found);
    return found;
}

static bool is_all(Str text, bool (*wanted)(int c))
{
    take(&text, wanted, SIZE_MAX);
    return text.len == 0;
}

// Dates and durations

static bool is_date(Str text)
{
    return time_parse(TIME_DATE_ONLY, text, &(Time){0}, NULL);
}

static bool take_two_digits(Str *text, const char *most)
{
    const char *start = text->ptr;
    return take(text, ascii_is_digit, 2) == 2 && memcmp(start, most, 2) <= 0;
}

static bool is_offset(Str text)
{
    if (take_one_of(&text, "zZ"))
        return text.len == 0;
    return take_one_of(&text, "+-") && take_two_digits(&text, "99") && take_one_of(&text, ":") &&
           take_two_digits(&text, "99") && text.len == 0;
}

static Str take_until_t(Str *text)
{
    size_t end = MIN(MIN(str_index_byte(*text, 't'), str_index_byte(*text, 'T')), text->len);
    Str part = str_slice(*text, 0, end);
    *text = str_skip(*text, MIN(end + 1, text->len));
    return part;
}

// Any character may start the fraction, and whatever follows a second T is not looked at.
static bool is_date_time(Str text)
{
    Str date = take_until_t(&text), clock = take_until_t(&text);
    if (!is_date(date) || !take_two_digits(&clock, "23") || !take_one_of(&clock, ":") ||
        !take_two_digits(&clock, "59") || !take_one_of(&clock, ":") || !take_two_digits(&clock, "59"))
        return false;
    Rune point;
    return is_offset(clock) ||
           (utf8_next(&clock, &point) && point != '\n' && take(&clock, ascii_is_digit, SIZE_MAX) && is_offset(clock));
}

bool string_format_parse_date_time(Str text, Time *time, Error *err)
{
    *time = (Time){0};
    return text.len == 0 || time_parse(TIME_RFC3339, text, time, NULL) ||
           time_parse(STR("2006-01-02T15:04:05"), text, time, err);
}

// 0 if the word is no unit.
static int64_t unit_length(Str word)
{
    static const struct {
        char names[2][4], prefix[6];
        int64_t length;
    } units[] = {
        {{"ns"}, "nano", 1},
        {{"us", "\u00B5s"}, "micro", DURATION_MICROSECOND},
        {{"ms"}, "milli", DURATION_MILLISECOND},
        {{"s"}, "sec", DURATION_SECOND},
        {{"m"}, "min", DURATION_MINUTE},
        {{"h", "hr"}, "hour", DURATION_HOUR},
        {{"d"}, "day", 24 * DURATION_HOUR},
        {{"w", "wk"}, "week", 7 * (24 * DURATION_HOUR)},
    };
    for (size_t i = 0; word.len > 0 && i < COUNT_OF(units); i++) {
        Str prefix = str_from(units[i].prefix);
        if (str_eq_ignoring_case(word, str_from(units[i].names[0])) ||
            str_eq_ignoring_case(word, str_from(units[i].names[1])) ||
            str_eq_ignoring_case(str_slice(word, 0, MIN(word.len, prefix.len)), prefix))
            return units[i].length;
    }
    return 0;
}

static Str take_word(Str *text)
{
    const char *start = text->ptr;
    for (size_t before = SIZE_MAX; text->len != before; take(text, ascii_is_letter, SIZE_MAX)) {
        before = text->len;
        *text = str_trim_prefix(*text, STR("\u00B5"));
    }
    return str_between(start, text->ptr);
}

bool string_format_parse_duration(Str text, int64_t *nanoseconds, Error *err)
{
    if (duration_parse(text, nanoseconds, NULL))
        return true;
    uint64_t total = 0;
    bool found = false;
    for (Str rest = text; rest.len > 0;) {
        Str digits = rest;
        digits.len = take(&rest, ascii_is_digit, SIZE_MAX);
        rest = digits.len > 0 ? str_trim_left(rest, BLANKS) : str_skip(rest, 1);
        Str word = digits.len > 0 ? take_word(&rest) : STR("");
        int64_t count = 0;
        if (word.len > 0 && strconv_parse_int(digits, 10, &count) != PARSE_OK)
            return error_set(err, "strconv.Atoi: parsing \"%.*s\": value out of range", STR_ARG(digits));
        total += (uint64_t)count * (uint64_t)unit_length(word);
        found |= unit_length(word) > 0;
    }
    *nanoseconds = (int64_t)total;
    return found || error_set(err, "unable to parse %.*s as duration", STR_ARG(text));
}

static bool is_duration(Str text)
{
    return string_format_parse_duration(text, &(int64_t){0}, NULL);
}

// Addresses

static bool is_uri(Str text)
{
    AUTO_ARENA Arena scratch = {0};
    return url_parse_request_uri(&scratch, text, &(Url){0}, NULL);
}

static bool is_ipv4(Str text)
{
    return ip_parse_sloppy(text, &(IpAddr){0}) && str_contains_byte(text, '.');
}

static bool is_ipv6(Str text)
{
    IpAddr addr;
    return ip_parse(text, &addr, NULL) && addr.size == 16 && addr.zone.len == 0;
}

static bool is_cidr(Str text)
{
    return ip_prefix_parse_sloppy(text, &(IpPrefix){0});
}

// 6, 8 or 20 bytes: in pairs of digits with : or - between, or in fours with dots.
static bool is_mac(Str text)
{
    if (text.len < 14)
        return false;
    size_t width = text.ptr[2] == ':' || text.ptr[2] == '-' ? 2 : 4, digits = 0;
    const char separator[] = {width == 2 ? text.ptr[2] : '.', '\0'};
    do {
        if (take(&text, is_hex, width) != width)
            return false;
        digits += width;
    } while (take_one_of(&text, separator));
    return text.len == 0 && (digits == 12 || digits == 16 || digits == 40);
}

// Dashes may stand at the code points from `first_dash` to `last_dash`.
static bool is_host_label(Str label, size_t first_dash, size_t last_dash)
{
    size_t index = 0;
    Str rest = label;
    for (Rune rune; utf8_next(&rest, &rune); index++) {
        bool plain = ascii_is_digit(rune) || unicode_is_letter(rune) || unicode_is_symbol(rune);
        if (!plain && (rune != '-' || index < first_dash || index > last_dash))
            return false;
    }
    return label.len > 0 && label.len <= 63;
}

static bool is_hostname(Str text)
{
    Str labels, last, label;
    if (!str_cut_last(text, '.', &labels, &last))
        return is_host_label(text, 1, 1);
    for (bool more = true; more;) {
        more = str_cut(labels, '.', &label, &labels);
        if (!is_host_label(label, 1, utf8_count(label) - 2))
            return false;
    }
    bool valid = text.len <= 255 && last.len <= 63 && utf8_count(last) >= 2;
    for (Rune rune; utf8_next(&last, &rune);)
        valid &= unicode_is_letter(rune);
    return valid;
}

// Identifiers

// `version` is a digit, or 0 for any.
static bool is_uuid_of(Str text, char version)
{
    static const size_t groups[] = {8, 4, 4, 4, 12};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (i > 0)
            take_one_of(&text, "-");
        const char *group = text.ptr;
        if (take(&text, is_hex, groups[i]) != groups[i] || (i == 2 && version && *group != version) ||
            (i == 3 && version >= '4' && !strchr("89abAB", *group)))
            return false;
    }
    return text.len == 0;
}

static bool is_uuid(Str text)
{
    return is_uuid_of(text, 0);
}

static bool is_uuid3(Str text)
{
    return is_uuid_of(text, '3');
}

static bool is_uuid4(Str text)
{
    return is_uuid_of(text, '4');
}

static bool is_uuid5(Str text)
{
    return is_uuid_of(text, '5');
}

static bool is_object_id(Str text)
{
    return text.len == 24 && is_all(text, is_hex);
}

static bool is_isbn_of(Str text, size_t length)
{
    size_t count = 0, sum = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c && strchr(BLANKS "-", c))
            continue;
        if (!ascii_is_digit(c) && (c != 'X' || length != 10 || count != 9))
            return false;
        size_t weight = length == 10 ? count + 1 : 1 + 2 * (count % 2);
        sum += weight * (c == 'X' ? 10 : (size_t)(c - '0'));
        count++;
    }
    return count == length && sum % (length == 10 ? 11 : 10) == 0;
}

static bool is_isbn10(Str text)
{
    return is_isbn_of(text, 10);
}

static bool is_isbn13(Str text)
{
    return is_isbn_of(text, 13);
}

static bool is_isbn(Str text)
{
    return is_isbn10(text) || is_isbn13(text);
}

static bool has_known_issuer(Str digits)
{
    static const struct {
        char first[5], last[5];
        size_t length;
    } issuers[] = {
        {"4", "4", 13},   {"4", "4", 16},       {"51", "55", 16},     {"6011", "6011", 16}, {"65", "65", 16},
        {"34", "34", 15}, {"37", "37", 15},     {"300", "305", 14},   {"36", "36", 14},     {"38", "38", 14},
        {"35", "35", 16}, {"2131", "2131", 15}, {"1800", "1800", 15},
    };
    for (size_t i = 0; i < COUNT_OF(issuers); i++) {
        size_t len = strlen(issuers[i].first);
        if (digits.len == issuers[i].length && memcmp(digits.ptr, issuers[i].first, len) >= 0 &&
            memcmp(digits.ptr, issuers[i].last, len) <= 0)
            return true;
    }
    return false;
}

// Only the digits count, and they must pass Luhn's check.
static bool is_credit_card(Str text)
{
    char digits[17];
    size_t len = 0;
    for (size_t i = 0; i < text.len && len < sizeof digits; i++)
        if (ascii_is_digit(text.ptr[i]))
            digits[len++] = text.ptr[i];
    int sum = 0;
    for (size_t i = 0; i < len; i++) {
        int value = (digits[len - 1 - i] - '0') << (i % 2);
        sum += value > 9 ? value - 9 : value;
    }
    return has_known_issuer((Str){digits, len}) && sum % 10 == 0;
}

static bool is_ssn(Str text)
{
    return take(&text, ascii_is_digit, 3) == 3 && take_one_of(&text, "- ") && take(&text, ascii_is_digit, 2) == 2 &&
           take_one_of(&text, "- ") && text.len == 4 && is_all(text, ascii_is_digit);
}

// The rest

static bool is_hex_color(Str text)
{
    take_one_of(&text, "#");
    return (text.len == 3 || text.len == 6) && is_all(text, is_hex);
}

static bool is_rgb_color(Str text)
{
    if (!str_has_prefix(text, STR("rgb(")))
        return false;
    text = str_skip(text, 4);
    for (int i = 0; i < 3; i++) {
        Str level;
        uint64_t value;
        bool closed = str_cut(text, i < 2 ? ',' : ')', &level, &text);
        level = str_trim(level, BLANKS);
        if (!closed || strconv_parse_uint(level, 10, &value) != PARSE_OK || value > 255 ||
            (level.len > 1 && level.ptr[0] == '0'))
            return false;
    }
    return text.len == 0;
}

static bool is_base64_digit(int c)
{
    return ascii_is_alnum(c) || c == '+' || c == '/';
}

static bool is_base64(Str text)
{
    Str digits = str_trim_right(text, "=");
    return text.len > 0 && text.len % 4 == 0 && text.len - digits.len <= 2 && is_all(digits, is_base64_digit);
}

static bool is_anything(Str text)
{
    (void)text;
    return true;
}

StringFormat *string_format_named(Str name)
{
    static const struct {
        char name[16];
        StringFormat *accepts;
    } formats[] = {
        {"bsonobjectid", is_object_id},
        {"byte", is_base64},
        {"cidr", is_cidr},
        {"creditcard", is_credit_card},
        {"date", is_date},
        {"datetime", is_date_time},
        {"duration", is_duration},
        {"email", mail_is_address},
        {"hexcolor", is_hex_color},
        {"hostname", is_hostname},
        {"ipv4", is_ipv4},
        {"ipv6", is_ipv6},
        {"isbn", is_isbn},
        {"isbn10", is_isbn10},
        {"isbn13", is_isbn13},
        {"mac", is_mac},
        {"password", is_anything},
        {"rgbcolor", is_rgb_color},
        {"ssn", is_ssn},
        {"uri", is_uri},
        {"uuid", is_uuid},
        {"uuid3", is_uuid3},
        {"uuid4", is_uuid4},
        {"uuid5", is_uuid5},
    };
    char plain[sizeof formats[0].name];
    size_t len = 0;
    for (size_t i = 0; i < name.len && len < sizeof plain; i++)
        if (name.ptr[i] != '-')
            plain[len++] = name.ptr[i];
    for (size_t i = 0; len > 0 && i < COUNT_OF(formats); i++)
        if (str_is((Str){plain, len}, formats[i].name))
            return formats[i].accepts;
    return NULL;
}
