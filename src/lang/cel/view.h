// What value.h's operations do on views. Typed views behave as the API server's schema-aware values do.
#pragma once

#include "lang/cel/value.h"

static inline CelListStyle view_list_style(CelValue list)
{
    return cel_is_typed_view(list) ? cel_held_type(list)->list_style : CEL_LIST_ORDERED;
}

bool view_map_find(CelEval *eval, CelValue map, CelValue key, CelValue *value);
bool view_map_next(CelEval *eval, CelValue map, size_t *at, CelEntry *entry);

// `object` views a CEL_OBJECT, and `other` is a map of the same size.
CelValue view_object_equal(CelEval *eval, CelValue object, CelValue other);

// `left` is a set or a keyed list; for equality the lengths are the same.
CelValue view_list_equal_unordered(CelEval *eval, CelValue left, CelValue right);
CelValue view_list_merge(CelEval *eval, CelValue left, CelValue right);
