// Rows of text: in columns for a person, or as a JSON array of objects.
#pragma once

#include "app/report/terminal.h"

// Start with {.arena = arena, .headings = "name kind ..."}. The headings are also the JSON keys.
typedef struct {
    Arena *arena;
    const char *headings;
    StrList cells;  // row after row
} Table;

// Takes a cell for each heading.
void table_add_row(Table *table, const Str *cells);

// Cells are users' text, and are escaped as such. A column that is empty in every row is left out.
void table_add_text(Buf *out, const Table *table, const Palette *palette);
void table_add_json(Buf *out, const Table *table);
