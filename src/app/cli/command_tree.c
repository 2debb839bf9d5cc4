#include "app/cli/command_tree.h"

#define COMMAND_ADDRESS(name) &name,
static const Command *const commands[] = {COMMAND_LIST(COMMAND_ADDRESS) NULL};

const Command command_root = {
    .name = "muster",
    .summary = "tell what the cluster, and the fleet, will do with your files",
    .description = "Exit codes: 0 if all is well, 1 for findings, 2 for bad usage or unreadable input.",
    .examples = "muster check\n"
                "muster validate manifests/\n"
                "muster validate --help\n"
                "muster --version\n",
    .subcommands = commands,
};

NamedCommands command_children(Arena *arena, NamedCommand parent)
{
    NamedCommands children = {0};
    for (const Command *const *child = parent.command->subcommands; child && *child; child++)
        if (!(*child)->hidden)
            VEC_PUSH(arena, &children,
                     (NamedCommand){str_format(arena, "%s %s", parent.name.ptr, (*child)->name), *child});
    return children;
}

static void add_tree(Arena *arena, NamedCommand parent, NamedCommands *list)
{
    VEC_PUSH(arena, list, parent);
    NamedCommands children = command_children(arena, parent);
    FOR_EACH (child, &children)
        add_tree(arena, *child, list);
}

NamedCommands command_tree(Arena *arena)
{
    NamedCommands list = {0};
    add_tree(arena, (NamedCommand){str_from(command_root.name), &command_root}, &list);
    return list;
}

static void add_stand_ins(Arena *arena, const Command *command, NamedCommands *list)
{
    for (Str rest = str_from(command->stands_in_for), name; str_next(&rest, ' ', &name);)
        VEC_PUSH(arena, list, (NamedCommand){str_copy(arena, name), command});
    for (const Command *const *child = command->subcommands; child && *child; child++)
        add_stand_ins(arena, *child, list);
}

NamedCommands command_stand_ins(Arena *arena)
{
    NamedCommands list = {0};
    add_stand_ins(arena, &command_root, &list);
    return list;
}
