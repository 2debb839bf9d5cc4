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

static void move_to_line(LineCursor *cursor, uint32_t line, size_t offset)
{
    Str rest = str_skip(cursor->source->text, offset);
    *cursor = (LineCursor){cursor->source, line, offset, MIN(str_index_byte(rest, '\n'), rest.len)};
}

bool source_line(const Source *source, uint32_t line, LineCursor *cursor, Str *text)
{
    if (!source || line <= source->lines_before)
        return false;
    if (cursor->source != source) {
        cursor->source = source;
        move_to_line(cursor, source->lines_before + 1, 0);
    }
    while (cursor->line > line) {
        size_t previous_break = str_last_index_byte(str_slice(source->text, 0, cursor->offset - 1), '\n');
        move_to_line(cursor, cursor->line - 1, previous_break == STR_NOT_FOUND ? 0 : previous_break + 1);
    }
    while (cursor->line < line && cursor->offset + cursor->length + 1 < source->text.len)
        move_to_line(cursor, cursor->line + 1, cursor->offset + cursor->length + 1);
    *text = str_trim_suffix(str_slice(source->text, cursor->offset, cursor->offset + cursor->length), STR("\r"));
    return cursor->line == line;
}

Position source_position_at(const Source *source, size_t offset)
{
    Str before = str_slice(source->text, 0, MIN(offset, source->text.len));
    size_t last_break = str_last_index_byte(before, '\n');
    Str on_line = last_break == STR_NOT_FOUND ? before : str_skip(before, last_break + 1);
    return (Position){source, source->lines_before + (uint32_t)str_count_byte(before, '\n') + 1,
                      (uint32_t)utf8_count(on_line) + 1};
}
