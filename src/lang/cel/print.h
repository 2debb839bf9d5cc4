// Values as text.
#pragma once

#include "lang/cel/value.h"

// As an expression that would give the value: [1, "a"], duration("90s"). Past about `limit` bytes it ends with "...".
void cel_print(Buf *out, CelValue value, size_t limit);

// For errors that must read as cel-go's: Go's %v of a scalar, and %T.
const char *cel_go_text(CelEval *eval, CelValue value);
const char *cel_go_type_name(CelValue value);
