// The outcome of an expression, for a person or as JSON.
#pragma once

#include "app/cli/cel_session.h"
#include "app/report/terminal.h"

// With colours, where the palette has any.
void cel_output_highlighted(Buf *out, const Palette *palette, Str expression);

// The value or the error, then the type and the costs, then the trace if there is one.
void cel_output_text(Buf *out, const Palette *palette, const CelOutcome *outcome);

// An object's members, without its braces. False if the value is too large to write, which it then reports instead.
bool cel_output_json(Buf *out, const CelOutcome *outcome);
