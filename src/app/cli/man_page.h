// Man pages, made from the same tables as --help.
#pragma once

#include "app/cli/command_tree.h"

Str man_page_name(Arena *arena, Str command_name);  // "muster-cel-eval"; also a C string
Str man_page_text(Arena *arena, NamedCommand named);
