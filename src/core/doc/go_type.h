// The Go type that a JSON value decodes to in an interface{}, which upstream's messages name.
#pragma once

#include "core/doc/node.h"

static inline const char *node_go_type(const Node *node)
{
    static const char names[][24] = {
        "<nil>", "bool", "int64", "float64", "string", "[]interface {}", "map[string]interface {}",
    };
    return names[node->kind];
}
