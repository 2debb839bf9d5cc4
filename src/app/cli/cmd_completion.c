#include "app/cli/completion.h"

static int print_script(Invocation *call, void (*write)(Buf *))
{
    if (!options_parse(call, NULL))
        return call->exit_code;
    if (call->operands.len > 0)
        return command_usage_error(call, "it takes no operands");
    Buf script = {.arena = call->arena};
    write(&script);
    return command_print(call, buf_str(&script), EXIT_OK);
}

static int run_bash(Invocation *call)
{
    return print_script(call, completion_write_bash);
}

static int run_zsh(Invocation *call)
{
    return print_script(call, completion_write_zsh);
}

static int run_fish(Invocation *call)
{
    return print_script(call, completion_write_fish);
}

static const Command bash = {
    .name = "bash",
    .summary = "print the completion script for bash",
    .examples = "source <(muster completion bash)\n",
    .run = run_bash,
};

static const Command zsh = {
    .name = "zsh",
    .summary = "print the completion script for zsh",
    .examples = "autoload -U compinit && compinit && source <(muster completion zsh)\n",
    .run = run_zsh,
};

static const Command fish = {
    .name = "fish",
    .summary = "print the completion script for fish",
    .examples = "muster completion fish | source\n",
    .run = run_fish,
};

const Command cmd_completion = {
    .name = "completion",
    .summary = "print a shell's completion script",
    .description = "The packages and `make install` put these scripts where the shells look for them.",
    .subcommands = (const Command *const[]){&bash, &zsh, &fish, NULL},
};
