// Holds our YAML scanner to libyaml: whatever it does not decline must come out the same, positions included.
#pragma once

#include "core/doc/yaml_fast.h"
#include "core/doc/yaml_general.h"

typedef enum { YAML_AGREES, YAML_DECLINED, YAML_DISAGREES } Agreement;

static inline bool nodes_are_identical(const Node *a, const Node *b)
{
    if (a->kind != b->kind || a->style != b->style || a->tag != b->tag || a->flags != b->flags || a->len != b->len ||
        a->line != b->line || a->column != b->column)
        return false;
    if (node_is_scalar(a))
        return str_eq(node_text(a), node_text(b)) && a->integer == b->integer;
    for (size_t i = 0; i < a->len; i++) {
        bool same = a->kind == NODE_LIST ? nodes_are_identical(a->items[i], b->items[i])
                                         : nodes_are_identical(a->members[i].key, b->members[i].key) &&
                                               nodes_are_identical(a->members[i].value, b->members[i].value);
        if (!same)
            return false;
    }
    return true;
}

static inline bool documents_are_identical(const Document *a, const Document *b)
{
    return nodes_are_identical(a->root, b->root) && a->duplicates.len == b->duplicates.len &&
           a->expanded_size == b->expanded_size;
}

static inline Agreement yaml_agreement(Arena *arena, Str text, Dialect dialect)
{
    const Source *source = source_new(arena, STR(""), text);
    YamlReader fast = yaml_reader(arena, source, dialect), general = fast;
    for (;; fast.started = true) {
        Document ours, theirs;
        ReadStatus status;
        if (!yaml_fast_next(&fast, &ours, &status, NULL))
            return YAML_DECLINED;
        if (status != yaml_general_next(&general, &theirs, NULL))
            return YAML_DISAGREES;
        if (status != READ_DOCUMENT)
            return YAML_AGREES;
        if (!documents_are_identical(&ours, &theirs))
            return YAML_DISAGREES;
    }
}
