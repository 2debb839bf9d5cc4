// The expected texts are those of Go 1.26.
#include "unit.h"

#include "core/gostd/duration.h"
#include "core/gostd/time.h"

static Str formatted(Arena *arena, Time time, Str layout)
{
    Buf text = {.arena = arena};
    time_format(&text, time, layout);
    return buf_str(&text);
}

TEST(parses_by_layout)
{
    static const struct {
        const char *layout, *text, *expected;
    } cases[] = {
        {"2006-01-02T15:04:05Z07:00", "2024-02-29T03:04:05Z", "2024-02-29 03:04:05 +0000 UTC"},
        {"2006-01-02T15:04:05Z07:00", "2024-01-02T3:04:05,1234567891+05:30",
         "2024-01-02 03:04:05.123456789 +0530 +0530"},
        {"2006-01-02T15:04:05Z07:00", "2023-02-29T00:00:00Z",
         "parsing time \"2023-02-29T00:00:00Z\": day out of range"},
        {"2006-01-02T15:04:05Z07:00", "2024-13-01T00:00:00Z",
         "parsing time \"2024-13-01T00:00:00Z\": month out of range"},
        {"2006-01-02T15:04:05Z07:00", "2024-01-01T24:00:00Z",
         "parsing time \"2024-01-01T24:00:00Z\": hour out of range"},
        {"2006-01-02T15:04:05Z07:00", "2024-01-01T23:59:60Z",
         "parsing time \"2024-01-01T23:59:60Z\": second out of range"},
        {"2006-01-02T15:04:05Z07:00", "2024-01-01t00:00:00Z",
         "parsing time \"2024-01-01t00:00:00Z\" as \"2006-01-02T15:04:05Z07:00\": cannot parse \"t00:00:00Z\" as "
         "\"T\""},
        {"2006-01-02T15:04:05Z07:00", "2024-01-01T00:00:00",
         "parsing time \"2024-01-01T00:00:00\" as \"2006-01-02T15:04:05Z07:00\": cannot parse \"\" as \"Z07:00\""},
        {"2006-01-02T15:04:05Z07:00", "2024-01-01T00:00:00+25:00",
         "parsing time \"2024-01-01T00:00:00+25:00\": time zone offset hour out of range"},
        {"2006-01-02T15:04:05Z07:00", "2024-01-01T00:00:00+0100",
         "parsing time \"2024-01-01T00:00:00+0100\" as \"2006-01-02T15:04:05Z07:00\": cannot parse \"+0100\" as "
         "\"Z07:00\""},
        {"2006-01-02T15:04:05Z07:00", "2024-01-01T00:00:00Zé",
         "parsing time \"2024-01-01T00:00:00Z\\xc3\\xa9\": extra text: \"\\xc3\\xa9\""},
        {"2006-01-02T15:04:05Z07:00", "",
         "parsing time \"\" as \"2006-01-02T15:04:05Z07:00\": cannot parse \"\" as \"2006\""},
        {"Jan _2 06 3:04PM MST", "mar  5 68 12:30AM CEST", "2068-03-05 00:30:00 +0000 CEST"},
        {"Monday January 2 2006 MST", "Friday March 5 2021 GMT+3", "2021-03-05 03:00:00 +0300 GMT+3"},
        {"2006 002", "2024 060", "2024-02-29 00:00:00 +0000 UTC"},
        {"2006 002", "2023 366", "parsing time \"2023 366\": day-of-year out of range"},
        {"2006-01-02 __2", "2024-01-02  33", "parsing time \"2024-01-02  33\": day-of-year does not match month"},
        {"15:04:05.000", "01:02:03.45",
         "parsing time \"01:02:03.45\" as \"15:04:05.000\": cannot parse \".45\" as \".000\""},
        {"2006-1-2 15:4:5.999999999", "2001-1-1 1:2:3.5", "2001-01-01 01:02:03.5 +0000 UTC"},
        {"_2006 -070000", "_1999 -013015", "1999-01-01 00:00:00 -0130 -0130"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Time time;
        Error err;
        bool parsed = time_parse(str_from(cases[i].layout), str_from(cases[i].text), &time, &err);
        assert_str(parsed ? formatted(arena, time, TIME_STRING_LAYOUT) : error_text(&err), cases[i].expected);
    }
}

TEST(formats_in_zones)
{
    static const struct {
        const char *zone;
        int64_t seconds;
        const char *layout, *expected;
    } cases[] = {
        {"UTC", 1709210096, "Mon Monday Jan January Janet 1 01 2 02 _2 __2 002 06 3 03 PM pm 4 5 Z07 -07",
         "Thu Thursday Feb February Janet 2 02 29 29 29  60 060 24 12 12 PM pm 34 56 Z +00"},
        {"UTC", -62167219201, "2006-01-02T15:04:05Z07:00", "-0001-12-31T23:59:59Z"},
        {"America/New_York", 1700000000, "Mon, 02 Jan 2006 15:04:05 MST", "Tue, 14 Nov 2023 17:13:20 EST"},
        {"America/New_York", 4118068800, "Mon, 02 Jan 2006 15:04:05 MST", "Wed, 30 Jun 2100 16:00:00 EDT"},
        {"Australia/Sydney", 4102444800, "Mon, 02 Jan 2006 15:04:05 MST", "Fri, 01 Jan 2100 11:00:00 AEDT"},
        {"Australia/Sydney", 4118068800, "Mon, 02 Jan 2006 15:04:05 MST", "Thu, 01 Jul 2100 06:00:00 AEST"},
        {"Europe/Berlin", 4109878799, "2006-01-02T15:04:05Z07:00", "2100-03-28T01:59:59+01:00"},
        {"Europe/Berlin", 4109878800, "2006-01-02T15:04:05Z07:00", "2100-03-28T03:00:00+02:00"},
        {"Europe/Dublin", 4102444800, "Mon, 02 Jan 2006 15:04:05 MST", "Fri, 01 Jan 2100 00:00:00 GMT"},
        {"Asia/Kathmandu", 1700000000, "15:04 MST Z0700", "03:58 +0545 +0545"},
        {"America/Los_Angeles", -5000000000, "2006 MST -07:00:00", "1811 LMT -07:52:58"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Time time = {.seconds = cases[i].seconds};
        assert_true(time_zone_load(str_from(cases[i].zone), &time.zone, NULL));
        assert_str(formatted(arena, time, str_from(cases[i].layout)), cases[i].expected);
    }
}

TEST(refuses_names_that_are_not_zones)
{
    const TimeZone *zone;
    Error err;
    assert_false(time_zone_load(STR("Europe"), &zone, &err));
    assert_string_equal(err.message, "unknown time zone Europe");
    assert_false(time_zone_load(STR("../zoneinfo/UTC"), &zone, &err));
    assert_string_equal(err.message, "time: invalid location name");
}

// An empty table of 32-bit instants, and then one of 64 that has a single type.
static const TimeZone *zone_with_offset(Arena *arena, int32_t seconds)
{
    enum { HEADER = 44, TYPE_COUNT = 39, TYPE = 6 };
    char *file = ARENA_NEW(arena, char, 2 * HEADER + TYPE);
    memcpy(file, "TZif", sizeof "TZif");
    memcpy(file + HEADER, "TZif", sizeof "TZif");
    file[HEADER + TYPE_COUNT] = 1;
    for (int i = 0; i < 4; i++)
        file[2 * HEADER + i] = (char)((uint32_t)seconds >> (24 - 8 * i));
    return time_zone_parse(arena, (Str){file, 2 * HEADER + TYPE});
}

TEST(refuses_a_zone_whose_offset_is_far_beyond_a_day)
{
    assert_int_equal(time_zone_offset(zone_with_offset(arena, -12 * 3600), 0).seconds, -12 * 3600);
    assert_null(zone_with_offset(arena, INT32_MIN));
    assert_null(zone_with_offset(arena, 26 * 3600));
}

TEST(the_calendar_gives_back_the_instant)
{
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        Time time = {.seconds = ((int64_t)random_below(&seed, 1 << 30) - (1 << 29)) * 977};
        assert_int_equal(time_from_civil(time_civil(time), NULL).seconds, time.seconds);
    }
}

TEST(differences_saturate)
{
    int64_t difference;
    assert_true(time_sub(time_add(TIME_GO_ZERO, -1), TIME_GO_ZERO, &difference));
    assert_int_equal(difference, -1);
    assert_false(time_sub((Time){0}, TIME_GO_ZERO, &difference));
    assert_int_equal(difference, INT64_MAX);
}

TEST(reads_and_writes_durations)
{
    static const struct {
        const char *text, *expected;
    } cases[] = {
        {"0", "0s"},
        {"-0", "0s"},
        {"1h30m", "1h30m0s"},
        {"-1.5h", "-1h30m0s"},
        {"+.5s", "500ms"},
        {"1.s", "1s"},
        {"1500us", "1.5ms"},
        {"999ns", "999ns"},
        {"1001µs", "1.001ms"},
        {"90m0.001s", "1h30m0.001s"},
        {"2562047h47m16.854775807s", "2562047h47m16.854775807s"},
        {"-2562047h47m16.854775808s", "-2562047h47m16.854775808s"},
        {"2562047h47m16.854775808s", "time: invalid duration \"2562047h47m16.854775808s\""},
        {"0.3333333333333333333333h", "20m0s"},
        {"", "time: invalid duration \"\""},
        {"1", "time: missing unit in duration \"1\""},
        {"1d", "time: unknown unit \"d\" in duration \"1d\""},
        {".s", "time: invalid duration \".s\""},
        {"1h 2m", "time: unknown unit \"h \" in duration \"1h 2m\""},
        {"é", "time: invalid duration \"\\xc3\\xa9\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t nanoseconds;
        Error err;
        Buf text = {.arena = arena};
        if (duration_parse(str_from(cases[i].text), &nanoseconds, &err))
            duration_format(&text, nanoseconds);
        else
            buf_add_c(&text, err.message);
        assert_str(buf_str(&text), cases[i].expected);
    }
}

TEST_MAIN(TEST_CASE(parses_by_layout), TEST_CASE(formats_in_zones), TEST_CASE(refuses_names_that_are_not_zones),
          TEST_CASE(refuses_a_zone_whose_offset_is_far_beyond_a_day), TEST_CASE(the_calendar_gives_back_the_instant),
          TEST_CASE(differences_saturate), TEST_CASE(reads_and_writes_durations))
