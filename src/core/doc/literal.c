#include "core/doc/literal.h"

#include "core/doc/edit.h"

const Node *node_map_of(Arena *arena, const Pair *pairs)
{
    size_t count = 0;
    while (pairs[count].key)
        count++;
    Member *members = arena_bytes(arena, count * sizeof *members), *end = members;
    for (const Pair *pair = pairs; pair->key; pair++)
        if (pair->value || pair->text.len)
            *end++ = (Member){node_new_string(arena, str_from(pair->key)),
                              pair->value ? pair->value : node_new_string(arena, pair->text)};
    return node_with_members(arena, NULL, members, (size_t)(end - members));
}

const Node *node_list_of(Arena *arena, const NodeList *items)
{
    return node_new_list(arena, items->items, items->len);
}

const Node *node_list_or_nothing(Arena *arena, const NodeList *items)
{
    return items->len ? node_list_of(arena, items) : NULL;
}

const Node *node_list_of_strings(Arena *arena, const StrList *strings)
{
    const Node **items = ARENA_NEW(arena, const Node *, strings->len);
    for (size_t i = 0; i < strings->len; i++)
        items[i] = node_new_string(arena, strings->items[i]);
    return node_with_items(arena, NULL, items, strings->len);
}

bool node_list_has_string(const Node *list, Str string)
{
    FOR_ITEMS (item, list)
        if (str_eq(node_string(item), string))
            return true;
    return false;
}
