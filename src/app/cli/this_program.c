#include "app/cli/this_program.h"

#include <unistd.h>

#include "core/base/file.h"
#include "core/base/path.h"

#define THIS_PROGRAM "/proc/self/exe"

bool this_program_would_replace(const char *path)
{
    AUTO_ARENA Arena arena = {0};
    Str ours, theirs;
    if (file_type(path) != FILE_REGULAR)
        return file_type(path) != FILE_MISSING;
    return !file_read(&arena, THIS_PROGRAM, &ours, NULL) || !file_read(&arena, path, &theirs, NULL) ||
           !str_eq(ours, theirs);
}

bool this_program_link(Arena *arena, Str path, Error *err)
{
    if (!folder_create(path_dir(arena, path).ptr, err))
        return false;
    AUTO_FREE char *program = realpath(THIS_PROGRAM, NULL);
    AUTO_FREE char *folder = realpath(path_dir(arena, path).ptr, NULL);
    if (!program || !folder)
        return error_errno(err, "find this program");
    Str target = str_from(program);
    if (str_is(path_dir(arena, target), folder))
        target = path_base(target);
    if (str_eq(target, path_base(path)))
        return true;  // A link would replace the program by a link to itself.
    unlink(path.ptr);
    return symlink(target.ptr, path.ptr) == 0 || error_errno(err, "link %s", path.ptr);
}

bool this_program_copy(Arena *arena, Str path, Error *err)
{
    Str program;
    return folder_create(path_dir(arena, path).ptr, err) && file_read(arena, THIS_PROGRAM, &program, err) &&
           file_write(path.ptr, program, 0755, err);
}
