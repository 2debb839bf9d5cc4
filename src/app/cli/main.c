#include <signal.h>

#include "app/cli/command.h"
#include "app/cli/command_tree.h"
#include "core/base/path.h"
#include "core/base/thread.h"
#include "version.h"

static const Command *find_stand_in(Arena *arena, Str program)
{
    NamedCommands stand_ins = command_stand_ins(arena);
    FOR_EACH (stand_in, &stand_ins)
        if (str_eq(stand_in->name, program))
            return stand_in->command;
    return NULL;
}

int main(int argc, char **argv)
{
    thread_enlarge_main_stack();
    signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails as one to a full disk does.
    AUTO_ARENA Arena arena = {0};
    Invocation call = {.arena = &arena, .command = &command_root, .name = STR("muster")};
    for (int i = 1; i < argc; i++)
        VEC_PUSH(&arena, &call.arguments, str_from(argv[i]));

    Str program = path_base(str_from(argv[0]));
    const Command *stand_in = find_stand_in(&arena, program);
    if (stand_in) {
        call.command = stand_in;
        call.name = call.stand_in_name = program;
    } else if (argc > 1 &&
               (str_is(call.arguments.items[0], "--version") || str_is(call.arguments.items[0], "version"))) {
        return command_print(&call, STR("muster " MUSTER_VERSION "\n"), EXIT_OK);
    }
    return command_run(&call);
}
