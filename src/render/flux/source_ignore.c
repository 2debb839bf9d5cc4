#include "render/flux/source_ignore.h"

#include "core/base/path.h"
#include "core/gostd/glob.h"
#include "render/input/files.h"

// Those of Flux's defaults that could pass for manifests.
#define DEFAULT_RULES \
    ".git/\n.github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\ncloudbuild.yaml\n" \
    "codeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml\n"

// The rules are those of .gitignore, and the last that matches decides.
static bool apply_rules(Str rules, Str path, bool is_folder, bool ignored)
{
    for (Str rule; str_next(&rules, '\n', &rule);) {
        rule = str_trim_right(rule, " \r");
        if (rule.len == 0 || rule.ptr[0] == '#' || (str_has_suffix(rule, STR("/")) && !is_folder))
            continue;
        bool keeps = rule.ptr[0] == '!';
        Str pattern = str_trim_suffix(str_skip(rule, keeps), STR("/"));
        Str subject = str_contains_byte(pattern, '/') ? path : path_base(path);
        if (glob_match_path(str_trim_prefix(pattern, STR("/")), subject))
            ignored = !keeps;
    }
    return ignored;
}

bool source_is_ignored(Render *render, Str root, Str path, bool is_folder)
{
    bool ignored = apply_rules(STR(DEFAULT_RULES), path, is_folder, false);
    for (Str folder = root, step; path.len; folder = path_join(render->arena, folder, step)) {
        Str file = path_join(render->arena, folder, STR(".sourceignore"));
        const Source *rules = render_real_path(render, file).len ? render_read(render, file, NULL) : NULL;
        if (rules)
            ignored = apply_rules(source_as_utf8(render->arena, rules)->text, path, is_folder, ignored);
        str_cut(path, '/', &step, &path);
    }
    return ignored;
}
