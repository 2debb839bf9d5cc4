// A line of source with a caret under it, as a compiler shows one.
#pragma once

#include "app/report/terminal.h"
#include "core/doc/source.h"

// Adds nothing if the source does not hold the line. With `hide_values`, only a key that starts the line is shown.
void excerpt_add(Buf *out, const Palette *palette, Position position, LineCursor *cursor, bool hide_values);

// The width of the margin in which an excerpt shows this line's number, for text that should line up with it.
int excerpt_margin(uint32_t line);
