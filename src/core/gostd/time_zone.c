// Zones are read from TZif files (RFC 9636): a table of transitions, and a rule in the syntax of
// POSIX's TZ variable for the time after the last of them.
#include "core/gostd/time.h"

#include "core/base/ascii.h"
#include "core/base/file.h"
#include "core/base/thread.h"

enum { HEADER_SIZE = 44, TYPE_SIZE = 6, SECONDS_PER_DAY = 86400 };
enum { LEAST_OFFSET = -89999, GREATEST_OFFSET = 93599 };  // as the RFC has them

// A day of each year and a time on it, such as "M3.5.0/2", the last Sunday of March at two.
typedef struct {
    char form;  // 'M': month, week and weekday; 'J': day from 1, not counting leap days; else from 0
    int month, week, day;
    int seconds;
} YearlyDate;

typedef struct {
    bool present, has_summer;
    TimeOffset standard, summer;
    YearlyDate summer_start, summer_end;
} ZoneRule;

struct TimeZone {
    Str name;
    size_t transition_count, type_count;
    const unsigned char *transitions;       // big-endian instants of 8 bytes, ascending
    const unsigned char *transition_types;  // indexes into `types`
    TimeOffset *types;
    ZoneRule rule;
    const TimeZone *next;
};

static struct {
    pthread_mutex_t lock;
    Arena arena;
    const TimeZone *first;
} loaded = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool take_char(Str *text, char c)
{
    if (text->len == 0 || text->ptr[0] != c)
        return false;
    *text = str_skip(*text, 1);
    return true;
}

static bool take_int(Str *text, int least, int most, int *out)
{
    size_t count = 0;
    for (*out = 0; count < text->len && count < 4 && ascii_is_digit(text->ptr[count]); count++)
        *out = *out * 10 + (text->ptr[count] - '0');
    *text = str_skip(*text, count);
    return count > 0 && *out >= least && *out <= most;
}

// [+-]h[:m[:s]]
static bool take_clock(Str *text, int *seconds)
{
    int sign = take_char(text, '-') ? -1 : 1, hour, minute = 0, second = 0;
    take_char(text, '+');
    if (!take_int(text, 0, 24 * 7, &hour) || (take_char(text, ':') && !take_int(text, 0, 59, &minute)) ||
        (take_char(text, ':') && !take_int(text, 0, 59, &second)))
        return false;
    *seconds = sign * (hour * 3600 + minute * 60 + second);
    return true;
}

// "CET-1" or "<+03>-3". POSIX counts west of UTC. `offset` keeps its seconds if none are given.
static bool take_named_offset(Str *text, TimeOffset *offset)
{
    bool bracketed = take_char(text, '<');
    size_t length = 0;
    while (length < text->len && !strchr(bracketed ? ">" : "0123456789,+-", text->ptr[length]))
        length++;
    if (length == 0 || length >= TIME_ABBREVIATION_SIZE)
        return false;
    memcpy(offset->abbreviation, text->ptr, length);
    *text = str_skip(*text, length);
    take_char(text, '>');

    int west;
    if (take_clock(text, &west))
        offset->seconds = -west;
    return true;
}

static bool take_yearly_date(Str *text, YearlyDate *date)
{
    *date = (YearlyDate){.seconds = 2 * 3600};
    if (!take_char(text, ','))
        return false;
    if (take_char(text, 'M')) {
        date->form = 'M';
        if (!take_int(text, 1, 12, &date->month) || !take_char(text, '.') || !take_int(text, 1, 5, &date->week) ||
            !take_char(text, '.'))
            return false;
    } else if (take_char(text, 'J')) {
        date->form = 'J';
    }
    return take_int(text, 0, date->form == 'M' ? 6 : 365, &date->day) &&
           (!take_char(text, '/') || take_clock(text, &date->seconds));
}

static ZoneRule parse_rule(Str text)
{
    ZoneRule rule = {0};
    rule.present = take_named_offset(&text, &rule.standard);
    rule.summer.seconds = rule.standard.seconds + 3600;
    rule.has_summer = take_named_offset(&text, &rule.summer) && take_yearly_date(&text, &rule.summer_start) &&
                      take_yearly_date(&text, &rule.summer_end);
    return rule;
}

// Seconds from the start of `year` to the date, on the local clock.
static int64_t seconds_into_year(YearlyDate date, int64_t year)
{
    int64_t day = date.day;
    if (date.form == 'J') {
        day += (date.day >= 60 && time_days_in_month(year, 2) == 29) - 1;
    } else if (date.form == 'M') {
        int64_t first = time_days_from_date(year, date.month, 1);
        int64_t in_month = ((date.day - first - 4) % 7 + 7) % 7 + INT64_C(7) * (date.week - 1);
        if (in_month >= time_days_in_month(year, date.month))
            in_month -= 7;  // The fifth week means the last.
        day = first + in_month - time_days_from_date(year, 1, 1);
    }
    return day * SECONDS_PER_DAY + date.seconds;
}

static TimeOffset apply_rule(const ZoneRule *rule, int64_t unix_seconds)
{
    if (!rule->has_summer)
        return rule->standard;
    CivilTime utc = time_civil((Time){.seconds = unix_seconds});
    int now = (utc.year_day - 1) * SECONDS_PER_DAY + utc.hour * 3600 + utc.minute * 60 + utc.second;
    int64_t start = seconds_into_year(rule->summer_start, utc.year) - rule->standard.seconds;
    int64_t end = seconds_into_year(rule->summer_end, utc.year) - rule->summer.seconds;
    bool is_summer = start <= end ? now >= start && now < end : now >= start || now < end;
    return is_summer ? rule->summer : rule->standard;
}

static uint64_t big_endian(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

typedef struct {
    size_t transitions, types, characters;
    size_t size;  // of the header and its data
} TzifBlock;

static bool read_header(Str data, size_t instant_size, TzifBlock *block)
{
    if (data.len < HEADER_SIZE || !str_has_prefix(data, STR("TZif")))
        return false;
    const unsigned char *counts = (const unsigned char *)data.ptr + 20;
    size_t indicators = big_endian(counts, 4) + big_endian(counts + 4, 4);
    size_t leap_seconds = big_endian(counts + 8, 4);
    block->transitions = big_endian(counts + 12, 4);
    block->types = big_endian(counts + 16, 4);
    block->characters = big_endian(counts + 20, 4);
    block->size = HEADER_SIZE + block->transitions * (instant_size + 1) + block->types * TYPE_SIZE + block->characters +
                  leap_seconds * (instant_size + 4) + indicators;
    return block->size <= data.len;
}

static bool parse_tzif(Arena *arena, Str data, TimeZone *zone)
{
    // The file holds its table twice, first with instants of 32 bits.
    TzifBlock block;
    if (!read_header(data, 4, &block))
        return false;
    data = str_skip(data, block.size);
    if (!read_header(data, 8, &block) || block.types == 0)
        return false;

    zone->transition_count = block.transitions;
    zone->transitions = (const unsigned char *)data.ptr + HEADER_SIZE;
    zone->transition_types = zone->transitions + 8 * block.transitions;
    for (size_t i = 0; i < block.transitions; i++) {
        if (zone->transition_types[i] >= block.types)
            return false;
    }

    const unsigned char *type = zone->transition_types + block.transitions;
    const unsigned char *characters = type + block.types * TYPE_SIZE;
    zone->type_count = block.types;
    zone->types = ARENA_NEW(arena, TimeOffset, block.types);
    for (size_t i = 0; i < block.types; i++, type += TYPE_SIZE) {
        zone->types[i].seconds = (int32_t)big_endian(type, 4);
        if (zone->types[i].seconds < LEAST_OFFSET || zone->types[i].seconds > GREATEST_OFFSET)
            return false;
        size_t from = type[5];
        for (size_t n = 0; n < TIME_ABBREVIATION_SIZE - 1 && from + n < block.characters && characters[from + n]; n++)
            zone->types[i].abbreviation[n] = (char)characters[from + n];
    }
    zone->rule = parse_rule(str_trim_space(str_skip(data, block.size)));
    return true;
}

const TimeZone *time_zone_parse(Arena *arena, Str tzif)
{
    TimeZone *zone = ARENA_NEW(arena, TimeZone, 1);
    return parse_tzif(arena, tzif, zone) ? zone : NULL;
}

// Only a zone that was read whole is kept, so that wrong names cost no lasting memory.
static const TimeZone *read_zone(Str name)
{
    Arena scratch = {0};
    const char *folder = str_has_prefix(name, STR("/")) ? "" : "/usr/share/zoneinfo/";
    Str path = str_format(&scratch, "%s%.*s", folder, STR_ARG(name)), data;
    TimeZone *zone = NULL;
    if (file_read(&scratch, path.ptr, &data, NULL) && time_zone_parse(&scratch, data)) {
        zone = ARENA_NEW(&loaded.arena, TimeZone, 1);
        parse_tzif(&loaded.arena, str_copy(&loaded.arena, data), zone);
        zone->name = str_copy(&loaded.arena, name);
        zone->next = loaded.first;
        loaded.first = zone;
    }
    arena_free(&scratch);
    return zone;
}

static const TimeZone *find_zone(Str name)
{
    LOCK_SCOPE(&loaded.lock);
    const TimeZone *zone = loaded.first;
    while (zone && !str_eq(zone->name, name))
        zone = zone->next;
    return zone ? zone : read_zone(name);
}

const TimeZone *time_zone_local(void)
{
    const char *variable = getenv("TZ");
    Str name = str_trim_prefix(str_from(variable ? variable : "/etc/localtime"), STR(":"));
    return name.len == 0 || str_eq(name, STR("UTC")) ? NULL : find_zone(name);
}

bool time_zone_load(Str name, const TimeZone **out, Error *err)
{
    *out = str_eq(name, STR("Local")) ? time_zone_local() : NULL;
    if (name.len == 0 || str_eq(name, STR("UTC")) || str_eq(name, STR("Local")))
        return true;
    if (str_contains(name, STR("..")) || name.ptr[0] == '/' || name.ptr[0] == '\\')
        return error_set(err, "time: invalid location name");
    if (!memchr(name.ptr, '\0', name.len))
        *out = find_zone(name);
    return *out || error_set(err, "unknown time zone %.*s", STR_ARG(name));
}

TimeOffset time_zone_offset(const TimeZone *zone, int64_t unix_seconds)
{
    if (!zone)
        return (TimeOffset){0, "UTC"};

    size_t passed = 0;
    for (size_t end = zone->transition_count; passed < end;) {
        size_t middle = passed + (end - passed) / 2;
        if ((int64_t)big_endian(zone->transitions + 8 * middle, 8) <= unix_seconds)
            passed = middle + 1;
        else
            end = middle;
    }
    if (passed == zone->transition_count && zone->rule.present)
        return apply_rule(&zone->rule, unix_seconds);
    return zone->types[passed == 0 ? 0 : zone->transition_types[passed - 1]];
}

bool time_zone_find_abbreviation(const TimeZone *zone, Str abbreviation, TimeOffset *out)
{
    // Later types are the more recent ones.
    for (size_t i = zone ? zone->type_count : 0; i-- > 0;) {
        if (str_eq(abbreviation, str_from(zone->types[i].abbreviation))) {
            *out = zone->types[i];
            return true;
        }
    }
    return false;
}
