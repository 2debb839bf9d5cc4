#include "core/sys/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"

enum { CHECK_EVERY_MS = 50, LAST_MOMENTS_MS = 2, GRACE_MS = 2000, READ_SIZE = 16384 };

typedef struct {
    pid_t pid, signal_target;
    struct pollfd pipes[2];  // stdout and stderr; negative once closed
    Buf texts[2];
} Child;

typedef VEC(char *) CStrings;

static CStrings c_strings(Arena *arena, const StrList *list)
{
    CStrings strings = {0};
    FOR_EACH (item, list)
        VEC_PUSH(arena, &strings, (char *)str_to_c(arena, *item));
    return strings;
}

static bool sets_variable(const StrList *settings, Str setting)
{
    Str name, value;
    str_cut(setting, '=', &name, &value);
    FOR_EACH (other, settings)
        if (other->len > name.len && str_has_prefix(*other, name) && other->ptr[name.len] == '=')
            return true;
    return false;
}

static char **environment_with(Arena *arena, const StrList *settings)
{
    CStrings all = c_strings(arena, settings);
    for (char **ours = environ; *ours; ours++)
        if (!sets_variable(settings, str_from(*ours)))
            VEC_PUSH(arena, &all, *ours);
    VEC_PUSH(arena, &all, NULL);
    return all.items;
}

// A controller blocks and ignores signals that its children must still get.
static void set_attributes(posix_spawnattr_t *attributes, bool own_group)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(attributes);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setflags(attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | (own_group ? POSIX_SPAWN_SETPGROUP : 0));
}

// Returns 0 or an errno.
static int spawn(Arena *arena, const ProcessCommand *command, int output, int errors, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!command->interactive) {
        posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    if (command->folder.len)
        posix_spawn_file_actions_addchdir_np(&actions, str_to_c(arena, command->folder));
    posix_spawnattr_t attributes;
    set_attributes(&attributes, !command->interactive);
    CStrings arguments = c_strings(arena, &command->arguments);
    VEC_PUSH(arena, &arguments, NULL);
    int code = posix_spawnp(pid, arguments.items[0], &actions, &attributes, arguments.items,
                            environment_with(arena, &command->environment));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static bool child_start(Arena *arena, const ProcessCommand *command, Child *child, Error *err)
{
    int output[2] = {-1, -1}, errors[2] = {-1, -1};
    bool piped = pipe2(output, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0;
    int code = piped ? spawn(arena, command, output[1], errors[1], &child->pid) : errno;
    descriptor_close(&output[1]);
    descriptor_close(&errors[1]);
    child->pipes[0] = (struct pollfd){output[0], POLLIN};
    child->pipes[1] = (struct pollfd){errors[0], POLLIN};
    child->signal_target = command->interactive ? child->pid : -child->pid;
    errno = code;
    return code == 0 || error_errno(err, "cannot run %.*s", STR_ARG(command->arguments.items[0]));
}

static void read_pipe(struct pollfd *pipe, Buf *text)
{
    if (text->len >= 2 * PROCESS_OUTPUT_LIMIT) {
        memmove(text->ptr, text->ptr + text->len - PROCESS_OUTPUT_LIMIT, PROCESS_OUTPUT_LIMIT);
        text->len = PROCESS_OUTPUT_LIMIT;
    }
    ssize_t count = read(pipe->fd, buf_reserve(text, READ_SIZE), READ_SIZE);
    if (count > 0) {
        text->len += (size_t)count;
    } else if (count == 0 || errno != EINTR) {
        close(pipe->fd);
        pipe->fd = -1;
    }
}

// False if nothing came in that time.
static bool child_read(Child *child, int wait_ms)
{
    if (poll(child->pipes, 2, wait_ms) <= 0)
        return false;
    for (int i = 0; i < 2; i++)
        if (child->pipes[i].revents)
            read_pipe(&child->pipes[i], &child->texts[i]);
    return true;
}

// The pipes may outlive the child, in processes that it left running, so its end is seen by waitpid.
static bool child_wait(Child *child, int64_t deadline_ms, const atomic_bool *cancel, int *status)
{
    while (waitpid(child->pid, status, WNOHANG) == 0) {
        if (clock_ms() >= deadline_ms || (cancel && *cancel))
            return false;
        child_read(child, child->pipes[0].fd < 0 ? LAST_MOMENTS_MS : CHECK_EVERY_MS);
    }
    for (int64_t end = clock_ms() + CHECK_EVERY_MS; child_read(child, 0) && clock_ms() < end;)
        continue;
    return true;
}

static void child_end(Child *child, int *status)
{
    kill(child->signal_target, SIGTERM);
    if (child_wait(child, clock_ms() + GRACE_MS, NULL, status))
        return;
    kill(child->signal_target, SIGKILL);
    waitpid(child->pid, status, 0);
}

static Str kept_text(Arena *arena, const Buf *text)
{
    return str_copy(arena, str_skip(buf_str(text), text->len - MIN(text->len, PROCESS_OUTPUT_LIMIT)));
}

bool process_run(Arena *arena, const ProcessCommand *command, ProcessResult *result, Error *err)
{
    Child child = {0};
    bool started = child_start(arena, command, &child, err);
    if (started) {
        int status = 0;
        if (child_wait(&child, clock_ms() + command->timeout_ms, command->cancel, &status)) {
            result->end = WIFEXITED(status) ? PROCESS_EXITED : PROCESS_SIGNALLED;
        } else {
            result->end = command->cancel && *command->cancel ? PROCESS_CANCELLED : PROCESS_TIMED_OUT;
            child_end(&child, &status);
        }
        result->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
        result->output = kept_text(arena, &child.texts[0]);
        result->errors = kept_text(arena, &child.texts[1]);
    }
    for (int i = 0; i < 2; i++) {
        descriptor_close(&child.pipes[i].fd);
        buf_free(&child.texts[i]);
    }
    return started;
}
