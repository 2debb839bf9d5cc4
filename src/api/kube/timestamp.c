#include "api/kube/timestamp.h"

#include "core/gostd/time.h"

#define YEAR_2200 INT64_C(7258118400)

static int64_t nanoseconds_of(Time time)
{
    return time.seconds < 0 || time.seconds > YEAR_2200 ? 0 : time.seconds * DURATION_SECOND + time.nanos;
}

int64_t timestamp_now(void)
{
    return nanoseconds_of(time_now());
}

static Str formatted(Arena *arena, int64_t time, Str layout)
{
    Buf text = {.arena = arena};
    time_format(&text, time_add((Time){0}, time), layout);
    return buf_str(&text);
}

Str timestamp_in_seconds(Arena *arena, int64_t time)
{
    return formatted(arena, time, TIME_RFC3339);
}

Str timestamp_in_microseconds(Arena *arena, int64_t time)
{
    return formatted(arena, time, STR("2006-01-02T15:04:05.000000Z07:00"));
}

int64_t timestamp_parse(Str text)
{
    Time time;
    return time_parse(TIME_RFC3339, text, &time, NULL) ? nanoseconds_of(time) : 0;
}
