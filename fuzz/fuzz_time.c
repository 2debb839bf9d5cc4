// The input is a zone's TZif file, or else a layout, a line feed and a time in that layout.
#include "core/gostd/time.h"
#include "fuzz.h"

static void show(Arena *arena, Time time, Str layout)
{
    Buf text = {.arena = arena};
    time_format(&text, time, layout);
    time_parse_in(layout, buf_str(&text), time.zone, &time, &(Error){0});
    time_from_civil(time_civil(time), time.zone);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const int64_t instants[] = {-62135596800, -1, 1711846800, 1729990800, 4102444800, 253402300799};
    AUTO_ARENA Arena arena = {0};
    Str bytes = {(const char *)data, size}, layout, text;
    const TimeZone *zone = time_zone_parse(&arena, bytes);
    if (zone) {
        for (size_t i = 0; i < COUNT_OF(instants); i++)
            show(&arena, (Time){.seconds = instants[i], .zone = zone}, TIME_STRING_LAYOUT);
        return 0;
    }
    str_cut(bytes, '\n', &layout, &text);
    Time time;
    if (time_parse(layout, text, &time, &(Error){0}))
        show(&arena, time, layout);
    return 0;
}
