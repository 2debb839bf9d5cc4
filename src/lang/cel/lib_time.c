// Timestamps and durations.
#include "core/gostd/duration.h"
#include "core/gostd/strconv.h"
#include "core/gostd/time.h"
#include "lang/cel/library.h"

// The years 1 to 9999.
#define FIRST_SECOND INT64_C(-62135596800)
#define LAST_SECOND INT64_C(253402300799)

static CelValue checked_timestamp(int64_t seconds, int32_t nanos, int offset_minutes)
{
    if (seconds < FIRST_SECOND || seconds > LAST_SECOND)
        return cel_of_text(CEL_ERROR, STR("timestamp overflow"));
    return cel_timestamp(seconds, nanos, offset_minutes);
}

CelValue cel_timestamp_add(CelValue timestamp, int64_t nanoseconds)
{
    Time sum = time_add((Time){timestamp.integer, cel_nanos(timestamp)}, nanoseconds);
    return checked_timestamp(sum.seconds, sum.nanos, cel_offset(timestamp));
}

CelValue cel_parse_duration(Str text)
{
    int64_t nanoseconds;
    if (duration_parse(text, &nanoseconds, NULL))
        return cel_duration(nanoseconds);
    return cel_of_text(CEL_ERROR, STR("type conversion error from 'string' to 'google.protobuf.Duration'"));
}

CelValue cel_parse_timestamp(Str text)
{
    Time time;
    if (time_parse(TIME_RFC3339, text, &time, NULL))
        return checked_timestamp(time.seconds, time.nanos, time_offset(time).seconds / 60);
    return cel_of_text(CEL_ERROR, STR("type conversion error from 'string' to 'google.protobuf.Timestamp'"));
}

void cel_write_time(Buf *out, CelValue value)
{
    if (value.head == CEL_DURATION) {
        strconv_add_float(out, duration_seconds(value.integer), 'f', -1, 64);
        buf_add_byte(out, 's');
    } else {
        time_format(out, (Time){value.integer, cel_nanos(value), {cel_offset(value) * 60}}, TIME_RFC3339_NANO);
    }
}

static CelValue duration_from_string(const CelCall *call)
{
    cel_spend(call->eval, cel_arg_text(call, 0).len);
    return cel_parse_duration(cel_arg_text(call, 0));
}

static CelValue timestamp_from_string(const CelCall *call)
{
    cel_spend(call->eval, cel_arg_text(call, 0).len);
    return cel_parse_timestamp(cel_arg_text(call, 0));
}

static CelValue timestamp_from_int(const CelCall *call)
{
    return checked_timestamp(call->args[0].integer, 0, 0);
}

static bool parse_zone_number(Arena *arena, Str text, int64_t *number, Error *err)
{
    ParseStatus status = strconv_parse_int(text, 10, number);
    return status == PARSE_OK ||
           error_set(err, "strconv.Atoi: parsing %s: %s", strconv_quote(arena, text), strconv_status_text(status));
}

// An IANA name, or hours and minutes of any size. The sign covers the minutes too.
static bool move_to_zone(CelEval *eval, Str zone, Time *time, Error *err)
{
    Str hour_text, minute_text;
    if (!str_cut(zone, ':', &hour_text, &minute_text))
        return time_zone_load(zone, &time->zone, err);
    int64_t hours, minutes;
    if (!parse_zone_number(eval->arena, hour_text, &hours, err) ||
        !parse_zone_number(eval->arena, minute_text, &minutes, err))
        return false;
    uint64_t total = (uint64_t)hours * 60 + (zone.ptr[0] == '-' ? 0 - (uint64_t)minutes : (uint64_t)minutes);
    time->seconds += (int64_t)(total * (uint64_t)DURATION_MINUTE) / DURATION_SECOND;
    return true;
}

static int64_t civil_field(Str accessor, CivilTime civil, int32_t nanos)
{
    const struct {
        const char *name;
        int64_t value;
    } fields[] = {
        {"getFullYear", civil.year},      {"getMonth", civil.month - 1},
        {"getDate", civil.day},           {"getDayOfYear", civil.year_day - 1},
        {"getDayOfMonth", civil.day - 1}, {"getDayOfWeek", civil.weekday},
        {"getHours", civil.hour},         {"getMinutes", civil.minute},
        {"getSeconds", civil.second},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (str_is(accessor, fields[i].name))
            return fields[i].value;
    return nanos / DURATION_MILLISECOND;
}

// In UTC unless a zone is given, whatever offset the timestamp was written with.
static CelValue timestamp_field(const CelCall *call)
{
    Time time = {call->args[0].integer, cel_nanos(call->args[0])};
    Error err;
    if (call->count == 2 && !move_to_zone(call->eval, cel_arg_text(call, 1), &time, &err))
        return cel_error(call->eval, "%s", err.message);
    return cel_int(civil_field(str_from(call->signature->row->name), time_civil(time), time.nanos));
}

static CelValue total_hours(const CelCall *call)
{
    return cel_int(call->args[0].integer / DURATION_HOUR);
}

static CelValue total_minutes(const CelCall *call)
{
    return cel_int(call->args[0].integer / DURATION_MINUTE);
}

static CelValue total_seconds(const CelCall *call)
{
    return cel_int(call->args[0].integer / DURATION_SECOND);
}

static CelValue total_milliseconds(const CelCall *call)
{
    return cel_int(call->args[0].integer / DURATION_MILLISECOND);
}

// clang-format off
#define FIELD(name) {name, "timestamp.() int", timestamp_field}, {name, "timestamp.(string) int", timestamp_field}
// clang-format on

static const CelOverload time_functions[] = {
    {"duration", "(string) duration", duration_from_string, NULL, CEL_CONVERSION},
    {"timestamp", "(int) timestamp", timestamp_from_int, NULL, CEL_CONVERSION},
    {"timestamp", "(string) timestamp", timestamp_from_string, NULL, CEL_CONVERSION},
    FIELD("getFullYear"),
    FIELD("getMonth"),
    FIELD("getDayOfYear"),
    FIELD("getDayOfMonth"),
    FIELD("getDate"),
    FIELD("getDayOfWeek"),
    FIELD("getHours"),
    FIELD("getMinutes"),
    FIELD("getSeconds"),
    FIELD("getMilliseconds"),
    {"getHours", "duration.() int", total_hours},
    {"getMinutes", "duration.() int", total_minutes},
    {"getSeconds", "duration.() int", total_seconds},
    {"getMilliseconds", "duration.() int", total_milliseconds},
    {0},
};

const CelLibrary cel_time_library = {time_functions};
