// Making libyaml accept what go-yaml accepts. Private to core/doc.
//
// go-yaml takes the escape \' and refuses \/, and in flow context it lets a plain scalar end in a colon, as in [a:].
// libyaml does the opposite. Whether such a character is in a place where that matters is known only after parsing, so
// before parsing each is swapped for a private-use character that the text does not have, which keeps every column.
// Each scalar then gets its own characters back.
#pragma once

#include "core/gostd/utf8.h"

typedef struct {
    bool applied;
    Str backslash, colon;  // the stand-ins
} Masking;

Str masking_apply(Arena *arena, Str text, Masking *masking);

bool masking_hides_slash_escape(const Masking *masking, Str scalar);
Str masking_undo_copy(Arena *arena, const Masking *masking, Str scalar, bool double_quoted);
