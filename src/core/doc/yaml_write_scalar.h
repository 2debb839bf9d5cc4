// The inner half of the YAML writer: the output line's state, and choosing and writing a string's style.
#pragma once

#include "core/doc/yaml_write.h"

typedef struct {
    Buf *out;
    YamlWriteOptions options;
    size_t column;          // in characters
    bool after_blank;       // a token may start here without a space before it
    bool only_indentation;  // the line holds nothing yet but spaces and dashes
} YamlEmitter;

// Moves to `indent`, on a new line unless this one is still in its indentation.
void yaml_emit_indent(YamlEmitter *emitter, int indent);

// Writes ASCII text that needs no quoting, after a space if one is needed.
void yaml_emit_token(YamlEmitter *emitter, Str token);

// Whether the text may stand before a colon. Other keys follow a "?".
bool yaml_is_simple_key(Str text);

// The text is valid UTF-8. Its later lines start at `indent`.
void yaml_emit_string(YamlEmitter *emitter, Str text, int indent);
void yaml_emit_simple_key(YamlEmitter *emitter, Str text);
