#include "app/check/releases.h"

#include "api/kube/gvk.h"
#include "app/check/application_sets.h"
#include "app/check/survey.h"
#include "core/base/file.h"
#include "core/base/path.h"

typedef struct {
    Arena *arena;
    Str repository;
    const Remotes *remotes;
    const Node *object, *application;  // which are the same but for an ApplicationSet
} Finder;

// Whether something else is still to be put in: by Flux, or else as `mark` shows.
static bool is_open(const Node *node, Str mark)
{
    FOR_ITEMS (item, node)
        if (is_open(item, mark))
            return true;
    FOR_MEMBERS (member, node)
        if (is_open(member->value, mark))
            return true;
    return node && (node->flags & NODE_UNKNOWN || str_contains(node_string(node), mark));
}

static bool is_plain_path(Str path)
{
    return path.len && !str_contains_any(path, "{$<*?[:") && !str_contains_byte(path, '\0');
}

static RepositoryMatch match_source(const Finder *finder, const Node *source)
{
    Str revision = node_text(node_at(source, "targetRevision"));
    bool follows_head =
        revision.len == 0 || str_is(revision, "HEAD") || str_is(revision, "main") || str_is(revision, "master");
    return follows_head && !node_at(source, "chart")
               ? remotes_match(finder->arena, finder->remotes, node_string_at(source, "repoURL"))
               : REPOSITORY_OTHER;
}

// `$values/a.yaml` is in the source whose `ref` is "values". Empty if the file is not known to be in this repository.
static Str values_file(const Finder *finder, Str folder, Str written)
{
    Str reference, rest;
    if (!str_has_prefix(written, STR("$")))
        return is_plain_path(written)
                   ? path_join(finder->arena, path_is_absolute(written) ? finder->repository : folder, written)
                   : STR("");
    if (!str_cut(str_skip(written, 1), '/', &reference, &rest) || !is_plain_path(rest))
        return STR("");
    FOR_ITEMS (source, node_at(finder->application, "spec.sources"))
        if (str_eq(node_string_at(source, "ref"), reference) && match_source(finder, source) != REPOSITORY_OTHER)
            return path_join(finder->arena, finder->repository, rest);
    return STR("");
}

static bool find_values_files(const Finder *finder, const Node *helm, Release *release, StrList *files)
{
    Arena *arena = finder->arena;
    FOR_ITEMS (written, node_at(helm, "valueFiles")) {
        Str file = values_file(finder, release->folder, node_string(written));
        if (file.len == 0 || !path_is_local(arena, path_between(arena, finder->repository, file)))
            return false;
        if (file_type(file.ptr) == FILE_REGULAR) {
            VEC_PUSH(arena, files, file);
        } else if (!node_bool(node_at(helm, "ignoreMissingValueFiles"))) {
            release->missing = str_has_prefix(node_string(written), STR("$")) ? NULL : written;
            return false;
        }
    }
    return true;
}

static Str known_text(const Node *node)
{
    return is_open(node, STR("{{")) ? STR("") : node_string(node);
}

static void find_chart_use(const Finder *finder, Release *release)
{
    const Node *helm = node_at(release->source, "helm"), *name = node_at(helm, "releaseName");
    const Node *values = node_at(helm, "valuesObject") ? node_at(helm, "valuesObject") : node_at(helm, "values");
    ChartUse use = {release->folder, .origin = finder->object, .values = values,
                    .parameters = node_at(helm, "parameters")};
    use.release_name = known_text(name ? name : node_at(finder->application, "metadata.name"));
    use.namespace = known_text(node_at(finder->application, "spec.destination.namespace"));
    // An Application's own {{ }} is meant for the chart's `tpl`.
    bool is_known = !is_open(values, finder->object == finder->application ? STR("<path:") : STR("{{")) &&
                    !is_open(use.parameters, STR("{{")) && !is_open(use.parameters, STR("$")) &&
                    !node_at(helm, "fileParameters") && !node_at(helm, "skipSchemaValidation");
    if (find_values_files(finder, helm, release, &use.value_files) && is_known)
        release->chart = use;
}

static void add_source(const Finder *finder, const Node *source, ReleaseList *releases)
{
    Arena *arena = finder->arena;
    const Node *path = node_at(source, "path");
    RepositoryMatch match = path ? match_source(finder, source) : REPOSITORY_OTHER;
    if (match == REPOSITORY_OTHER || !is_plain_path(node_string(path)) || !path_is_local(arena, node_string(path)))
        return;
    Release release = {finder->object, source, path_join(arena, finder->repository, node_string(path)),
                       str_concat(arena, STR("Application "), object_name(finder->application))};
    if (file_type(release.folder.ptr) == FILE_MISSING)
        release.missing = path;
    else if (folder_is_chart(arena, release.folder) && !node_at(source, "plugin"))
        find_chart_use(finder, &release);
    if (match != REPOSITORY_SAME || !finder->remotes->is_whole)
        release.missing = NULL;
    VEC_PUSH(arena, releases, release);
}

static void add_application(Finder finder, const Node *application, ReleaseList *releases)
{
    finder.application = application;
    const Node *sources = node_at(application, "spec.sources");
    if (node_item_count(sources) == 0)
        add_source(&finder, node_at(application, "spec.source"), releases);
    FOR_ITEMS (source, sources)
        add_source(&finder, source, releases);
}

static void add_helm_release(const Finder *finder, ReleaseList *releases)
{
    Arena *arena = finder->arena;
    const Node *object = finder->object, *spec = node_at(object, "spec"), *chart = node_at(spec, "chart.spec");
    Str path = node_string_at(chart, "chart"), target = node_string_at(spec, "targetNamespace");
    if (!str_is(node_string_at(chart, "sourceRef.kind"), "GitRepository") ||
        !str_is(node_string_at(chart, "sourceRef.name"), "flux-system") || !is_plain_path(path) ||
        !path_is_local(arena, path) || node_at(chart, "valuesFiles") || node_at(spec, "valuesFrom") ||
        node_at(spec, "postRenderers") || is_open(spec, STR("${")) || is_open(spec, STR("ENC[")))
        return;
    Str name = node_string_at(spec, "releaseName");
    if (name.len == 0)
        name = target.len ? str_join(arena, (Str[]){target, object_name(object)}, 2, STR("-")) : object_name(object);
    ChartUse use = {path_join(arena, finder->repository, path), .release_name = name,
                    target.len ? target : object_namespace(object), object, node_at(spec, "values")};
    enum { LONGEST_RELEASE_NAME = 53 };  // Flux shortens a longer one with a hash.
    if (name.len <= LONGEST_RELEASE_NAME && folder_is_chart(arena, use.path))
        VEC_PUSH(arena, releases,
                 (Release){object, NULL, use.path, str_concat(arena, STR("HelmRelease "), object_name(object)),
                           .chart = use});
}

void releases_add(Arena *arena, Str repository, const Remotes *remotes, const Node *object, ReleaseList *releases)
{
    Finder finder = {arena, repository, remotes, object};
    Gvk gvk = gvk_of(object);
    if (str_is(gvk.group, "helm.toolkit.fluxcd.io") && str_is(gvk.kind, "HelmRelease"))
        add_helm_release(&finder, releases);
    if (!str_is(gvk.group, "argoproj.io"))
        return;
    if (str_is(gvk.kind, "Application"))
        add_application(finder, object, releases);
    NodeList made =
        str_is(gvk.kind, "ApplicationSet") ? application_set_expand(arena, repository, object) : (NodeList){0};
    FOR_EACH (application, &made)
        add_application(finder, *application, releases);
}

bool release_is_plain_build(const Release *release)
{
    const Node *source = release->source;
    return source && !node_at(source, "plugin") && !node_at(source, "directory") &&
           node_member_count(node_at(source, "kustomize")) == 0;
}
