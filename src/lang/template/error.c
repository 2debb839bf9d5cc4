#include "lang/template/error.h"

#include "core/gostd/strconv.h"

// Unlike ours, Go's columns count bytes, from 0.
static void add_go_prefix(Buf *out, const TmplFrame *frame)
{
    Str before = str_slice(frame->source->text, 0, frame->offset);
    buf_printf(out, "template: %.*s:%zu", STR_ARG(frame->source->name), str_count_byte(before, '\n') + 1);
    if (frame->expression.len > 0) {
        size_t line_break = str_last_index_byte(before, '\n');
        buf_printf(out, ":%zu: executing ", line_break == STR_NOT_FOUND ? before.len : before.len - line_break - 1);
        strconv_add_quoted(out, frame->template_name);
        buf_printf(out, " at <%.*s>", STR_ARG(frame->expression));
    }
    buf_add_c(out, ": ");
}

Str tmpl_error_text(Arena *arena, const TmplError *error)
{
    Buf text = {.arena = arena};
    for (size_t i = error->frames.len; i-- > 0;) {
        const TmplFrame *frame = &error->frames.items[i];
        if (frame->is_template_action)
            continue;
        if (frame->source)
            add_go_prefix(&text, frame);
        buf_add(&text, frame->message);
    }
    return buf_finish(&text);
}

Position tmpl_frame_position(const TmplFrame *frame)
{
    return frame->source ? source_position_at(frame->source, frame->offset) : (Position){0};
}
