// All of muster's commands, for what is made from the whole tree: man pages, completions and drop-in names.
#pragma once

#include "app/cli/command.h"

extern const Command command_root;

typedef struct {
    Str name;  // in full, such as "muster cel eval"; also a C string
    const Command *command;
} NamedCommand;

typedef VEC(NamedCommand) NamedCommands;

// The root and all that it offers, each before its subcommands.
NamedCommands command_tree(Arena *arena);

// Its subcommands, but for hidden ones.
NamedCommands command_children(Arena *arena, NamedCommand parent);

// Every command that stands in for another tool, hidden ones too, under that tool's name.
NamedCommands command_stand_ins(Arena *arena);
