#include "app/check/survey.h"

#include <unistd.h>

#include "app/check/config.h"
#include "app/check/gitignore.h"
#include "app/validate/inputs.h"
#include "core/base/path.h"
#include "render/kustomize/kustomize.h"

Str path_key(Arena *arena, Str path)
{
    if (path_is_absolute(path))
        return path_clean(arena, path);
    AUTO_FREE char *here = getcwd(NULL, 0);
    return path_join(arena, str_from(here), path);
}

typedef struct {
    Survey *survey;
    GitIgnore ignore;
    Str root, root_key;
    Arena scratch;
} Walker;

static bool is_chart(Arena *arena, Str folder)
{
    return file_type(path_join(arena, folder, STR("Chart.yaml")).ptr) == FILE_REGULAR;
}

static bool is_left_out(Walker *walker, Str path, bool is_folder)
{
    Str inside = str_is(walker->root, ".") ? path : str_skip(path, walker->root.len);
    if (path_matches_any(&walker->survey->excludes, path))
        return true;
    return gitignore_matches(&walker->ignore, path_join(&walker->scratch, walker->root_key, inside), is_folder);
}

static bool is_wanted(void *context, Str path, FileType type)
{
    Walker *walker = context;
    Survey *survey = walker->survey;
    Str name = path_base(path);
    bool is_folder = type == FILE_FOLDER;
    arena_reset(&walker->scratch);
    bool is_candidate = is_folder ? !str_is(name, "node_modules")
                                  : path_has_manifest_extension(path) || kustomization_is_file_name(name);
    if (!is_candidate || name.ptr[0] == '.' || is_left_out(walker, path, is_folder))
        return false;
    if (is_folder && is_chart(&walker->scratch, path)) {
        VEC_PUSH(survey->arena, &survey->charts, str_copy(survey->arena, path));
        return false;
    }
    return true;
}

static void add_file(Survey *survey, Str path)
{
    Arena *arena = survey->arena;
    if (!kustomization_is_file_name(path_base(path))) {
        VEC_PUSH(arena, &survey->files, str_copy(arena, path));
        return;
    }
    Str folder = path_dir(arena, path);
    if (survey->kustomizations.len == 0 || !str_eq(VEC_LAST(&survey->kustomizations), folder))
        VEC_PUSH(arena, &survey->kustomizations, folder);
}

static void add_folder(Survey *survey, Str folder)
{
    Arena *arena = survey->arena;
    Str repository = folder_above_with(arena, folder, STR(".git"));
    Walker walker = {
        survey, {arena, path_key(arena, repository.len ? repository : folder)}, folder, path_key(arena, folder)};
    Walk walk = {.wanted = is_wanted, .context = &walker};
    Error err;
    Str path;
    WalkStep step = walk_enter(&walk, folder, &err) ? walk_next(&walk, &path, &err) : WALK_ERROR;
    for (; step != WALK_END; step = walk_next(&walk, &path, &err)) {
        if (step == WALK_ERROR)
            VEC_PUSH(arena, &survey->failures, str_copy(arena, error_text(&err)));
        else
            add_file(survey, path);
    }
    walk_free(&walk);
    arena_free(&walker.scratch);
}

void survey_add(Survey *survey, Str path)
{
    path = path_clean(survey->arena, path);
    if (is_chart(survey->arena, path))
        VEC_PUSH(survey->arena, &survey->charts, path);
    else if (file_type(path.ptr) == FILE_FOLDER)
        add_folder(survey, path);
    else
        add_file(survey, path);
}
