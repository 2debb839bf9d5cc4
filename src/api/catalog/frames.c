#include "api/catalog/frames.h"

#include <limits.h>

#include "api/kube/findings.h"
#include "core/gostd/strconv.h"

bool frame_find(Str name, Str *rows)
{
    for (size_t low = 0, high = bundled_frame_count; low < high;) {
        size_t middle = (low + high) / 2;
        const FrameOffsets *at = &bundled_frames[middle];
        int order = str_compare(name, str_between(bundled_frame_names + at[0].name, bundled_frame_names + at[1].name));
        if (order == 0) {
            *rows = str_between(bundled_frame_rows + at[0].rows, bundled_frame_rows + at[1].rows);
            return true;
        }
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    *rows = STR("");
    return false;
}

bool frame_next_row(Str *rows, Str *cells, size_t count)
{
    Str row;
    if (!str_next(rows, '\n', &row))
        return false;
    row = str_trim_prefix(row, STR("\t"));
    for (size_t i = 0; i < count; i++) {
        str_cut(row, '\t', &cells[i], &row);
        if (str_is(cells[i], "-"))
            cells[i] = STR("");
    }
    return true;
}

int release_parse(Str text)
{
    Str major_text, minor_text;
    uint64_t major, minor;
    bool valid = str_cut(text, '.', &major_text, &minor_text) &&
                 strconv_parse_uint(major_text, 10, &major) == PARSE_OK &&
                 strconv_parse_uint(minor_text, 10, &minor) == PARSE_OK && major < 100 && minor < 100;
    return valid ? (int)RELEASE(major, minor) : 0;
}

Str release_text(Arena *arena, int release)
{
    return str_format(arena, "%d.%d", release / 100, release % 100);
}

static bool next_range(Str *ranges, int *first, int *last)
{
    Str range, from, to;
    if (!str_next(ranges, ',', &range))
        return false;
    str_cut(range, '-', &from, &to);
    *first = release_parse(from);
    *last = to.len ? release_parse(to) : INT_MAX;
    return true;
}

bool releases_include(Str ranges, int release)
{
    for (int first, last; next_range(&ranges, &first, &last);)
        if (first <= release && release <= last)
            return true;
    return false;
}

int releases_nearest(Str ranges, int release)
{
    int nearest = 0;
    for (int first, last; next_range(&ranges, &first, &last); nearest = last)
        if (first > release)
            return first;
    return nearest;
}
