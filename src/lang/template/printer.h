// What print.c shares with printf.c. Its functions return false as those of print.h do.
#pragma once

#include "core/gostd/fmt.h"
#include "lang/template/print.h"

typedef struct {
    Buf *out;
    size_t start;  // where our text begins in `out`
    FmtSpec spec;
    bool is_plain;     // just %v
    bool go_syntax;    // %#v
    bool field_names;  // %+v
} Printer;

bool printer_add(Printer *p, TmplValue value, size_t depth);
void printer_add_verb_fault(Printer *p, const char *fault);
bool printer_add_with_verb(const Printer *p, Rune verb, TmplValue value, size_t depth);
bool printer_add_wrong_verb(Printer *p, TmplValue value, size_t depth);
Printer printer_new(Buf *out);
