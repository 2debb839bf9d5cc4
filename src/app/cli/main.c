#include "app/cli/command.h"
#include "core/base/path.h"
#include "core/base/thread.h"
#include "version.h"

#define COMMAND_ADDRESS(name) &name,
static const Command *const commands[] = {COMMAND_LIST(COMMAND_ADDRESS) NULL};

static const Command muster = {
    .name = "muster",
    .summary = "tell what the cluster, and the fleet, will do with your files",
    .description = "Exit codes: 0 if all is well, 1 for findings, 2 for bad usage or unreadable input.",
    .examples = "muster validate manifests/\n"
                "muster validate --help\n"
                "muster --version\n",
    .subcommands = commands,
};

// The command, at any depth, that stands in for the tool of that name.
static const Command *find_stand_in(const Command *command, Str program)
{
    for (Str rest = str_from(command->stands_in_for), name; str_next(&rest, ' ', &name);)
        if (str_eq(name, program))
            return command;
    const Command *found = NULL;
    for (const Command *const *child = command->subcommands; child && *child && !found; child++)
        found = find_stand_in(*child, program);
    return found;
}

int main(int argc, char **argv)
{
    thread_enlarge_main_stack();
    AUTO_ARENA Arena arena = {0};
    Invocation call = {.arena = &arena, .command = &muster, .name = STR("muster")};
    for (int i = 1; i < argc; i++)
        VEC_PUSH(&arena, &call.arguments, str_from(argv[i]));

    Str program = path_base(str_from(argv[0]));
    const Command *stand_in = find_stand_in(&muster, program);
    if (stand_in) {
        call.command = stand_in;
        call.name = call.stand_in_name = program;
    } else if (argc > 1 &&
               (str_is(call.arguments.items[0], "--version") || str_is(call.arguments.items[0], "version"))) {
        return command_print(&call, STR("muster " MUSTER_VERSION "\n"), EXIT_OK);
    }
    return command_run(&call);
}
