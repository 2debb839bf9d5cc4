#include "core/doc/field.h"

static void add_steps(Buf *out, size_t start, const Field *field)
{
    if (field->parent)
        add_steps(out, start, field->parent);
    if (field->step == STEP_NAME) {
        if (field->name.len && out->len > start)
            buf_add_byte(out, '.');
        buf_add(out, field->name);
        return;
    }
    buf_add_byte(out, '[');
    if (field->step == STEP_INDEX)
        buf_add_uint(out, field->index);
    else
        buf_add(out, field->name);
    buf_add_byte(out, ']');
}

void field_add_path(Buf *out, const Field *field)
{
    if (field)
        add_steps(out, out->len, field);
}

Str field_path(Arena *arena, const Field *field)
{
    Buf path = {.arena = arena};
    field_add_path(&path, field);
    return buf_finish(&path);
}

static bool is_placed(const Node *node)
{
    return node && node->line > 0;
}

const Node *field_landmark(const Field *field)
{
    for (; field; field = field->parent) {
        if (is_placed(field->node) && node_is_scalar(field->node) && field->node->kind != NODE_NULL)
            return field->node;
        if (is_placed(field->key))
            return field->key;
        if (is_placed(field->node))
            return field->node;
    }
    return NULL;
}
