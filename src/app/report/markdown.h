// Users' text in Markdown.
#pragma once

#include "core/base/buf.h"

// Adds a table's cell and the bar after it. The text is a code span, in which HTML, links and @mentions are plain text.
void markdown_add_cell(Buf *out, Arena *arena, Str text);
