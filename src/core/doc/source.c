#include "core/doc/source.h"

#include "core/gostd/utf8.h"

const Source *source_new(Arena *arena, Str name, Str text)
{
    Source *source = ARENA_NEW(arena, Source, 1);
    *source = (Source){.name = name, .text = text};
    return source;
}

Position position_origin(Position position)
{
    while (position.source && position.source->origin) {
        Position earlier = position.source->origin(position.source, position.line, position.column);
        if (!earlier.source || earlier.source == position.source)
            break;
        position = earlier;
    }
    return position;
}

bool source_line(const Source *source, uint32_t line, LineCursor *cursor, Str *text)
{
    if (!source || line <= source->lines_before)
        return false;
    if (cursor->source != source)
        *cursor = (LineCursor){source, source->lines_before + 1, 0};
    for (; cursor->line > line; cursor->line--) {
        size_t previous_break = str_last_index_byte(str_slice(source->text, 0, cursor->offset - 1), '\n');
        cursor->offset = previous_break == STR_NOT_FOUND ? 0 : previous_break + 1;
    }
    for (Str rest;; cursor->line++) {
        bool has_break = str_cut(str_skip(source->text, cursor->offset), '\n', text, &rest);
        if (cursor->line == line) {
            *text = str_trim_suffix(*text, STR("\r"));
            return has_break || text->len > 0;
        }
        if (!has_break)
            return false;
        cursor->offset = source->text.len - rest.len;
    }
}

Position source_position_at(const Source *source, size_t offset)
{
    Str before = str_slice(source->text, 0, MIN(offset, source->text.len));
    size_t last_break = str_last_index_byte(before, '\n');
    Str on_line = last_break == STR_NOT_FOUND ? before : str_skip(before, last_break + 1);
    return (Position){source, source->lines_before + (uint32_t)str_count_byte(before, '\n') + 1,
                      (uint32_t)utf8_count(on_line) + 1};
}
