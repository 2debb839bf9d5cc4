#include "render/input/output_files.h"

#include <sys/stat.h>

#include "core/base/path.h"
#include "core/gostd/strconv.h"
#include "render/input/files.h"

enum { FILE_MODE = 0644 };

// The same for every path to one file. Empty if there is none.
static Str file_identity(Arena *arena, Str path)
{
    struct stat status;
    return stat(path.ptr, &status) == 0
               ? str_format(arena, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)
               : STR("");
}

// Whether a symbolic link among the folders that exist already would carry the file elsewhere.
static bool leaves_by_link(Render *render, Str folder, Str name)
{
    Arena *arena = render->arena;
    Str parent = path_dir(arena, name);
    while (!str_is(parent, ".") && file_type(path_join(arena, folder, parent).ptr) == FILE_MISSING)
        parent = path_dir(arena, parent);
    return !str_is(parent, ".") && !path_is_within(render_real_path(render, path_join(arena, folder, parent)),
                                                   render_real_path(render, folder));
}

static bool check_names(Render *render, Str folder, const OutputFileList *files)
{
    Arena *arena = render->arena;
    Map texts = {0}, inputs = {0};
    FOR_EACH (input, &render->files)
        map_add(arena, &inputs, file_identity(arena, input->key));
    map_remove(&inputs, STR(""));
    FOR_EACH (file, files) {
        const char *name = strconv_quote(arena, file->name);
        if (!path_is_local(arena, file->name) || str_contains_byte(file->name, '\0') ||
            leaves_by_link(render, folder, file->name))
            return render_fail(render, file->origin, "the file %s would be outside %.*s", name, STR_ARG(folder));
        if (map_find(&inputs, file_identity(arena, path_join(arena, folder, file->name))))
            return render_fail(render, file->origin, "the file %s would replace an input; choose another folder", name);
        const OutputFile *earlier = map_get(&texts, file->name);
        if (earlier && !str_eq(earlier->text, file->text))
            render_warn(render, file->origin, "%s is written twice with different contents, and the later one stays",
                        name);
        map_put(arena, &texts, file->name, file);
    }
    return true;
}

bool output_files_write(Render *render, Str folder, const OutputFileList *files)
{
    if (!check_names(render, folder, files))
        return false;
    FOR_EACH (file, files) {
        Str path = path_join(render->arena, folder, file->name);
        Error err;
        if (!folder_create(path_dir(render->arena, path).ptr, &err) ||
            !file_write(path.ptr, file->text, FILE_MODE, &err))
            return render_fail(render, NULL, "%s", err.message);
    }
    return true;
}
