// Writing JSON, with encoding/json's bytes.
#pragma once

#include "core/base/buf.h"
#include "core/doc/node.h"

typedef enum {
    JSON_COMPACT = 0,
    JSON_SORT_KEYS = 1 << 0,
    JSON_ESCAPE_HTML = 1 << 1,                       // <, > and & as \u003c and so on
    JSON_INDENT = 1 << 2,                            // by two spaces
    JSON_AS_GO = JSON_SORT_KEYS | JSON_ESCAPE_HTML,  // what json.Marshal gives for maps
} JsonOptions;

// NULL is written as null, and so is a number that JSON does not have.
void json_add(Buf *out, const Node *node, unsigned options);
Str json_text(Arena *arena, const Node *node, unsigned options);

void json_add_string(Buf *out, Str text, unsigned options);  // invalid UTF-8 becomes \ufffd
void json_add_float(Buf *out, double value);

// The length of the node as JSON_AS_GO, which is what kubectl sends.
size_t json_size(const Node *node);
