// The text of --help, made from a command's tables.
#pragma once

#include "app/cli/command.h"

Str help_text(const Invocation *call);

Str help_flag(Arena *arena, const Command *command, const Option *option);  // "-q, --quiet"
