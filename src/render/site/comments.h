// Carrying a file's comments over to a document that was made from it.
#pragma once

#include "core/base/buf.h"
#include "core/doc/node.h"

// Appends `text`, which is `made` as YAML. A comment goes above the key that has the position of the key that it stood
// above or beside in `original`. The others go first, unless they lie within one of the subtrees in `left_out`.
void comments_carry_over(Arena *arena, Buf *out, Str text, const Node *made, const Node *original,
                         const NodeList *left_out);
