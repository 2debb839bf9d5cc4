#include "app/check/deployments.h"

#include "app/check/loose_files.h"
#include "core/base/path.h"
#include "core/base/sort.h"
#include "render/input/files.h"
#include "render/kustomize/kustomize.h"

Str deployments_relative(const Deployments *deployments, Arena *arena, Str path)
{
    return path_between(arena, deployments->root, path);
}

static bool is_used(const Deployments *deployments, Str path)
{
    return map_find(&deployments->used, path_key(deployments->arena, path));
}

static void mark_used(Deployments *deployments, Str path)
{
    map_add(deployments->arena, &deployments->used, path_key(deployments->arena, path));
}

static bool lies_in_used_folder(const Deployments *deployments, Str path)
{
    Str key = path_key(deployments->arena, path);
    for (size_t end = 1; end < key.len; end++)
        if (key.ptr[end] == '/' && map_find(&deployments->used, str_slice(key, 0, end + 1)))
            return true;
    return false;
}

static void mark_mentions(Deployments *deployments, Str folder, const Node *node, bool in_generator);

// A generator's configuration names its own inputs, from the same folder.
static void mark_generator_inputs(Deployments *deployments, Str folder, Str path)
{
    Render quiet = {deployments->arena, deployments->cache};
    const NodeList *documents = render_documents(&quiet, path, NULL);
    for (size_t i = 0; documents && i < documents->len; i++)
        mark_mentions(deployments, folder, documents->items[i], true);
}

// Whatever a kustomization names is its own, even if it cannot be built here. A generator takes whole folders.
static void mark_mentions(Deployments *deployments, Str folder, const Node *node, bool in_generator)
{
    Arena *arena = deployments->arena;
    FOR_ITEMS (item, node)
        mark_mentions(deployments, folder, item, in_generator);
    FOR_MEMBERS (member, node)
        if (!in_generator || !str_is(member_name(member), "name"))
            mark_mentions(deployments, folder, member->value, in_generator);
    Str text = node_string(node), key, file;
    if (text.len == 0 || str_contains_any(text, "\n:"))
        return;
    Str path = path_join(arena, folder, str_cut(text, '=', &key, &file) ? file : text);
    if (!str_eq(path, folder))
        mark_used(deployments, path);
    if (in_generator && file_type(path.ptr) == FILE_FOLDER)
        map_add(arena, &deployments->used, str_concat(arena, path_key(arena, path), STR("/")));
}

// False for a component, which is nothing by itself.
static bool read_kustomization(Deployments *deployments, Str folder)
{
    static const char *const naming_keys[] = {
        "resources",       "bases",
        "components",      "crds",
        "patches",         "patchesStrategicMerge",
        "patchesJson6902", "configMapGenerator",
        "secretGenerator", "generators",
        "transformers",    "validators",
        "configurations",  "replacements",
        "openapi",         "helmCharts",
    };
    Arena *arena = deployments->arena;
    Render quiet = {arena, deployments->cache};
    const NodeList *documents = render_documents(&quiet, kustomization_path(arena, folder), NULL);
    const Node *kustomization = documents && documents->len ? documents->items[0] : NULL;
    for (size_t i = 0; i < COUNT_OF(naming_keys); i++)
        mark_mentions(deployments, folder, node_at(kustomization, naming_keys[i]), false);
    Str home = node_string_at(kustomization, "helmGlobals.chartHome");
    home = render_path(arena, folder, home.len ? home : STR("charts"));
    FOR_ITEMS (chart, node_at(kustomization, "helmCharts"))
        mark_mentions(deployments, home, node_at(chart, "name"), false);
    FOR_ITEMS (generator, node_at(kustomization, "generators"))
        mark_generator_inputs(deployments, folder, path_join(arena, folder, node_string(generator)));
    return !str_is(node_string_at(kustomization, "kind"), "Component") && !flux_is_kustomization(kustomization);
}

static void add_build(Deployments *deployments, const FluxUnit *unit, Str name, bool through_flux)
{
    Arena *arena = deployments->arena;
    Deployment deployment = {DEPLOYMENT_BUILD, unit->folder, name, .build = unit};
    Str via = flux_unit_name(arena, unit);
    FOR_EACH (object, &unit->objects)
        if (!node_get(*object, STR("siteConfigError")))  // It is among the build's errors.
            VEC_PUSH(arena, &deployment.objects,
                     (FoundObject){{*object, .has_unknown_values = through_flux}, .via = via});
    FOR_EACH (file, &unit->render.files)
        mark_used(deployments, file->key);
    if (unit->folder.len && through_flux)
        mark_used(deployments, unit->folder);
    deployments->has_unreachable_builds |= unit->render.failed || unit->render.gap.text.len;
    VEC_PUSH(arena, &deployments->all, deployment);
}

static void build_flux_cluster(Deployments *deployments, Str path)
{
    Arena *arena = deployments->arena;
    Render render = {arena, deployments->cache};
    FluxUnitList units = {0};
    Str cluster = deployments_relative(deployments, arena, path);
    if (!flux_build(&render, &(FluxOptions){deployments->root, deployments->config->variables, .allows_gaps = true},
                    path, &units))
        return;
    mark_used(deployments, path);
    FOR_EACH (unit, &units) {
        Str unit_name = (*unit)->kustomization ? flux_unit_name(arena, *unit) : STR("");
        add_build(deployments, *unit, str_join(arena, (Str[]){cluster, unit_name}, 2, STR(" ")), true);
    }
}

static bool is_bootstrap_file(Str path)
{
    return str_has_suffix(path, STR("flux-system/gotk-sync.yaml"));
}

// What `flux bootstrap` wrote comes first, and then the shallowest, since those tend to bring in the deeper ones.
static int compare_flux_entries(const void *a, const void *b, void *context)
{
    (void)context;
    size_t depths[2];
    for (int i = 0; i < 2; i++) {
        Str path = *(const Str *)(i ? b : a);
        depths[i] = is_bootstrap_file(path) ? 0 : 1 + str_count_byte(path, '/');
    }
    return (depths[0] > depths[1]) - (depths[0] < depths[1]);
}

static bool holds_flux_kustomization(Deployments *deployments, Str path)
{
    Render quiet = {deployments->arena, deployments->cache};
    const Source *source = render_read(&quiet, path, NULL);
    source = source ? source_as_utf8(deployments->arena, source) : NULL;
    const NodeList *documents = source && str_contains(source->text, STR("kustomize.toolkit.fluxcd.io/"))
                                    ? render_documents(&quiet, path, NULL)
                                    : NULL;
    for (size_t i = 0; documents && i < documents->len; i++)
        if (flux_is_kustomization(documents->items[i]) && node_at(documents->items[i], "spec.sourceRef"))
            return true;
    return false;
}

static void find_flux_clusters(Deployments *deployments, const Survey *survey)
{
    Arena *arena = deployments->arena;
    StrList entries = {0};
    FOR_EACH (path, &survey->files)
        if (holds_flux_kustomization(deployments, *path))
            VEC_PUSH(arena, &entries, *path);
    sort_stable(entries.items, entries.len, sizeof(Str), compare_flux_entries, NULL);
    FOR_EACH (path, &entries)
        if (!is_used(deployments, *path))
            build_flux_cluster(deployments, is_bootstrap_file(*path) ? path_dir(arena, path_dir(arena, *path)) : *path);
}

// A kustomization that a script copies elsewhere and fills in, and that cannot be built where it lies.
static bool is_scaffolding(const Deployments *deployments, const FluxUnit *unit)
{
    static const char *const signs[] = {"/template/", "/templates/", "/skeleton/", "{{"};
    Arena *arena = deployments->arena;
    if (!unit->render.failed || unit->render.out_of_reach)
        return false;
    Str folder = str_format(arena, "/%s/", deployments_relative(deployments, arena, unit->folder).ptr), line;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (str_contains(folder, str_from(signs[i])))
            return true;
    Position at = unit->render.failure.position;
    return source_line(at.source, at.line, &(LineCursor){0}, &line) &&
           kustomization_is_file_name(path_base(at.source->name)) &&
           (str_contains(line, STR("{{")) || str_contains(line, STR("{%")) || str_contains(line, STR("${")));
}

static void build_root(Deployments *deployments, Str folder)
{
    Arena *arena = deployments->arena;
    FluxUnit *unit = ARENA_NEW(arena, FluxUnit, 1);
    *unit = (FluxUnit){.folder = folder, .render = {arena, deployments->cache}};
    KustomizeOptions options = {
        .any_file = true, .sites_without_manifests = deployments->sites_without_manifests, .allows_gaps = true};
    if (!kustomize_build(&unit->render, &options, folder, &unit->objects))
        unit->objects.len = 0;
    if (is_scaffolding(deployments, unit))
        VEC_PUSH(arena, &deployments->unchecked, (UncheckedFile){folder, folder, UNRENDERED_TEMPLATE});
    else
        add_build(deployments, unit, deployments_relative(deployments, arena, folder), false);
}

// Gives the folders of the other kustomizations, by path_key.
static Map find_root_kustomizations(Deployments *deployments, const Survey *survey)
{
    Arena *arena = deployments->arena;
    StrList candidates = {0}, roots = {0};
    Map bases = {0};
    FOR_EACH (folder, &survey->kustomizations)
        if (read_kustomization(deployments, *folder))
            VEC_PUSH(arena, &candidates, *folder);
    FOR_EACH (folder, &candidates) {
        if (is_used(deployments, *folder) || is_used(deployments, kustomization_path(arena, *folder)))
            map_put(arena, &bases, path_key(arena, *folder), folder);
        else
            VEC_PUSH(arena, &roots, *folder);
    }
    FOR_EACH (folder, &roots)
        build_root(deployments, *folder);
    return bases;
}

// A base that Argo CD deploys as it stands is a root too, and may hold further Applications.
static void find_releases(Deployments *deployments, Map *bases)
{
    Arena *arena = deployments->arena;
    Remotes remotes = remotes_read(arena, deployments->root);
    ReleaseList *releases = &deployments->releases;
    for (size_t i = 0, seen = 0; i < deployments->all.len; i++) {
        Deployment deployment = deployments->all.items[i];
        FOR_EACH (found, &deployment.objects)
            if (!deployment.may_be_partial)
                releases_add(arena, deployments->root, &remotes, found->request.object, releases);
        for (; seen < releases->len; seen++) {
            Release *release = &releases->items[seen];
            release->made_by = deployment.name;
            Str key = path_key(arena, release->folder);
            const Str *base = release_is_plain_build(release) ? map_get(bases, key) : NULL;
            if (base && map_remove(bases, key))
                build_root(deployments, *base);
        }
    }
}

static void add_chart(Deployments *deployments, ChartUse use, Str name, bool is_configured)
{
    VEC_PUSH(deployments->arena, &deployments->all,
             (Deployment){DEPLOYMENT_CHART, use.path, name, .chart = use, .is_configured = is_configured});
}

static Str name_with_values(Deployments *deployments, const ChartUse *use)
{
    Arena *arena = deployments->arena;
    Buf name = {.arena = arena};
    buf_add(&name, deployments_relative(deployments, arena, use->path));
    FOR_EACH (file, &use->value_files)
        buf_printf(&name, " -f %.*s", STR_ARG(deployments_relative(deployments, arena, *file)));
    return buf_str(&name);
}

static void add_released_chart(Deployments *deployments, Str path, const ReleaseList *releases)
{
    Arena *arena = deployments->arena;
    FOR_EACH (release, releases) {
        ChartUse use = release->chart;
        use.path = path;
        add_chart(deployments, use,
                  str_format(arena, "%.*s of %.*s: %.*s", STR_ARG(release->name), STR_ARG(release->made_by),
                             STR_ARG(name_with_values(deployments, &use))),
                  true);
    }
}

static Map releases_by_chart(const Deployments *deployments)
{
    Arena *arena = deployments->arena;
    Map lists = {0};
    FOR_EACH (release, &deployments->releases) {
        if (release->chart.path.len == 0)
            continue;
        MapEntry *entry = map_entry(arena, &lists, path_key(arena, release->chart.path));
        entry->value = entry->value ? entry->value : ARENA_NEW(arena, ReleaseList, 1);
        VEC_PUSH(arena, (ReleaseList *)entry->value, *release);
    }
    return lists;
}

static void find_charts(Deployments *deployments, const Survey *survey)
{
    Arena *arena = deployments->arena;
    Map released = releases_by_chart(deployments);
    FOR_EACH (path, &survey->charts) {
        size_t before = deployments->all.len;
        Str key = path_key(arena, *path);
        FOR_EACH (use, &deployments->config->charts)
            if (str_eq(path_key(arena, use->path), key))
                add_chart(deployments, *use, name_with_values(deployments, use), true);
        if (deployments->all.len == before && map_find(&released, key))
            add_released_chart(deployments, *path, map_get(&released, key));
        bool is_built = is_used(deployments, *path) || is_used(deployments, path_join(arena, *path, STR("Chart.yaml")));
        if (deployments->all.len == before && !is_built)
            add_chart(deployments, (ChartUse){*path}, deployments_relative(deployments, arena, *path), false);
    }
}

static void find_loose_files(Deployments *deployments, const Survey *survey)
{
    FOR_EACH (use, &deployments->config->charts)
        FOR_EACH (file, &use->value_files)
            mark_used(deployments, *file);
    StrList loose = {0};
    FOR_EACH (path, &survey->files)
        if (!is_used(deployments, *path) && !lies_in_used_folder(deployments, *path))
            VEC_PUSH(deployments->arena, &loose, *path);
    loose_files_add(deployments, survey, &loose);
}

// Reports have builds first, then charts, then the rest.
static int compare_kinds(const void *a, const void *b, void *context)
{
    (void)context;
    return MIN((int)((const Deployment *)a)->kind, DEPLOYMENT_SITES) -
           MIN((int)((const Deployment *)b)->kind, DEPLOYMENT_SITES);
}

void deployments_find(Deployments *deployments, const Survey *survey)
{
    Arena *arena = deployments->arena;
    deployments->cache = render_cache_new(arena);
    find_flux_clusters(deployments, survey);
    Map bases = find_root_kustomizations(deployments, survey);
    find_loose_files(deployments, survey);
    find_releases(deployments, &bases);
    find_charts(deployments, survey);
    sort_stable(deployments->all.items, deployments->all.len, sizeof(Deployment), compare_kinds, NULL);
    FOR_EACH (deployment, &deployments->all) {  // Of two with one name, neither is known to be the earlier form of one.
        bool is_first = !map_find(&deployments->by_name, deployment->name);
        map_put(arena, &deployments->by_name, deployment->name, is_first ? deployment : NULL);
    }
}
