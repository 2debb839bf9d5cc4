#include "app/check/revision.h"

#include <unistd.h>

#include "app/validate/inputs.h"
#include "core/base/interrupt.h"
#include "core/gostd/strconv.h"
#include "core/sys/process.h"

static void remove_folder(void *unused)
{
    (void)unused;
    interrupt_remove_folder();
}

typedef struct {
    Arena *arena;
    Str repository, index;
    const atomic_bool *interrupted;
} Git;

// It works on an index of our own, and may fetch nothing: neither large files nor what a partial clone lacks.
static bool git_run(const Git *git, const Str *arguments, size_t count, ProcessResult *result, Error *err)
{
    enum { TIMEOUT_MS = 10 * 60 * 1000 };
    ProcessCommand command = {.folder = git->repository, .timeout_ms = TIMEOUT_MS, .cancel = git->interrupted};
    Str environment[] = {str_concat(git->arena, STR("GIT_INDEX_FILE="), git->index), STR("GIT_LFS_SKIP_SMUDGE=1"),
                         STR("GIT_ALLOW_PROTOCOL=none")};
    command.environment = (StrList){environment, COUNT_OF(environment)};
    VEC_PUSH(git->arena, &command.arguments, STR("git"));
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(git->arena, &command.arguments, arguments[i]);
    if (!process_run(git->arena, &command, result, err))
        return false;
    return (result->end == PROCESS_EXITED && result->code == 0) ||
           error_set(err, "git: %.*s", STR_ARG(str_trim_space(result->errors)));
}

#define GIT_RUN(git, result, err, ...) git_run(git, (Str[]){__VA_ARGS__}, COUNT_OF(((Str[]){__VA_ARGS__})), result, err)

static bool explain_unknown_revision(const Git *git, Str revision, Error *err)
{
    ProcessResult result;
    if (!GIT_RUN(git, &result, err, STR("rev-parse"), STR("--is-shallow-repository")))
        return false;
    bool is_shallow = str_has_prefix(result.output, STR("true"));
    if (str_contains(revision, STR("..")))
        return error_set(err, "%s is a range; name one revision, such as `git merge-base` prints",
                         strconv_quote(git->arena, revision));
    if (str_contains_any(revision, "~^"))  // which cannot be fetched by name
        return error_set(err, "%s is not a revision that this %s", strconv_quote(git->arena, revision),
                         is_shallow ? "shallow clone has; fetch its history with `git fetch --unshallow`, or with "
                                      "`fetch-depth: 0` in actions/checkout"
                                    : "clone has; `git fetch` brings what is new");
    return error_set(err, "%s is not a revision that this %sclone has; fetch it with `git fetch %sorigin %.*s`%s",
                     strconv_quote(git->arena, revision), is_shallow ? "shallow " : "", is_shallow ? "--depth=1 " : "",
                     STR_ARG(str_trim_prefix(revision, STR("origin/"))),
                     is_shallow ? ", or with `fetch-depth: 0` in actions/checkout" : "");
}

// They say which Applications are of this repository.
static bool share_remotes(const Git *git, Str folder, Error *err)
{
    AUTO_FREE char *config = realpath(str_concat(git->arena, git->repository, STR("/.git/config")).ptr, NULL);
    return !config || symlink(config, str_concat(git->arena, folder, STR("/.git/config")).ptr) == 0 ||
           error_errno(err, "cannot make a link in %s", folder.ptr);
}

static bool export_tree(const Git *git, Str revision, Str folder, Error *err)
{
    Arena *arena = git->arena;
    ProcessResult result;
    if (!GIT_RUN(git, &result, err, STR("rev-parse"), STR("--verify"), STR("--end-of-options"),
                 str_concat(arena, revision, STR("^{tree}"))))
        return explain_unknown_revision(git, revision, err);
    Str tree = str_trim_space(result.output);
    // The .git marks the root, for what looks for one.
    return GIT_RUN(git, &result, err, STR("read-tree"), tree) &&
           GIT_RUN(git, &result, err, STR("checkout-index"), STR("--all"),
                   str_format(arena, "--prefix=%s/", folder.ptr)) &&
           folder_create(str_concat(arena, folder, STR("/.git")).ptr, err) && share_remotes(git, folder, err);
}

Str revision_check_out(Arena *arena, Str repository, Str revision, Error *err)
{
    HOLD_INTERRUPTS(interrupted);  // git must have stopped writing before its folder is removed
    Buf scratch = {.arena = arena};
    buf_printf(&scratch, "%s/muster-XXXXXX", temporary_folder());
    if (!mkdtemp(scratch.ptr)) {
        error_errno(err, "cannot make a folder in %s", temporary_folder());
        return STR("");
    }
    interrupt_guard_folder(scratch.ptr);
    arena_on_release(arena, remove_folder, NULL);
    AUTO_FREE char *absolute = realpath(scratch.ptr, NULL);
    Str folder = str_format(arena, "%s/tree", absolute);
    Git git = {arena, repository, str_format(arena, "%s/index", absolute), interrupted};
    return export_tree(&git, revision, folder, err) ? folder : STR("");
}
