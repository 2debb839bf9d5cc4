#include "render/input/times.h"

#include "core/doc/edit.h"
#include "core/doc/yaml_write.h"
#include "core/gostd/time.h"

static const Node *spelt_out(Arena *arena, const Node *string)
{
    bool is_bare = string->style == STYLE_PLAIN && string->tag == TAG_NONE && !(string->flags & NODE_SYNTHETIC);
    Time time;
    if (string->len < sizeof "2006-1-2" - 1 || string->text[4] != '-' || !(is_bare || string->tag == TAG_TIMESTAMP) ||
        !yaml_parse_timestamp(node_string(string), &time))
        return string;
    Buf text = {.arena = arena};
    time_format(&text, time, TIME_RFC3339_NANO);
    Node *full = node_place(node_new_string(arena, buf_str(&text)), string);
    full->tag = TAG_TIMESTAMP;
    return full;
}

static const Node *visit(void *arena, const Node *node)
{
    return node_is(node, NODE_STRING) ? spelt_out(arena, node) : node_map_children(arena, node, visit, arena);
}

const Node *times_spelt_out(Arena *arena, const Node *node)
{
    return visit(arena, node);
}
