#include "app/check/deployments.h"

#include "app/check/loose_files.h"
#include "core/base/path.h"
#include "core/base/sort.h"
#include "render/input/files.h"
#include "render/kustomize/kustomize.h"

Str deployments_relative(const Deployments *deployments, Arena *arena, Str path)
{
    return path_relative(arena, path_key(arena, deployments->root), path_key(arena, path));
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

static void find_root_kustomizations(Deployments *deployments, const Survey *survey)
{
    Arena *arena = deployments->arena;
    StrList candidates = {0}, roots = {0};
    FOR_EACH (folder, &survey->kustomizations)
        if (read_kustomization(deployments, *folder))
            VEC_PUSH(arena, &candidates, *folder);
    FOR_EACH (folder, &candidates)
        if (!is_used(deployments, *folder) && !is_used(deployments, kustomization_path(arena, *folder)))
            VEC_PUSH(arena, &roots, *folder);
    FOR_EACH (folder, &roots) {
        FluxUnit *unit = ARENA_NEW(arena, FluxUnit, 1);
        *unit = (FluxUnit){.folder = *folder, .render = {arena, deployments->cache}};
        KustomizeOptions options = {
            .any_file = true, .sites_without_manifests = deployments->sites_without_manifests, .allows_gaps = true};
        if (!kustomize_build(&unit->render, &options, *folder, &unit->objects))
            unit->objects.len = 0;
        add_build(deployments, unit, deployments_relative(deployments, arena, *folder), false);
    }
}

static void add_chart(Deployments *deployments, ChartUse use, bool is_configured)
{
    Arena *arena = deployments->arena;
    Buf name = {.arena = arena};
    buf_add(&name, deployments_relative(deployments, arena, use.path));
    FOR_EACH (file, &use.value_files) {
        buf_printf(&name, " -f %.*s", STR_ARG(deployments_relative(deployments, arena, *file)));
        mark_used(deployments, *file);
    }
    VEC_PUSH(arena, &deployments->all,
             (Deployment){DEPLOYMENT_CHART, use.path, buf_str(&name), .chart = use, .is_configured = is_configured});
}

static void find_charts(Deployments *deployments, const Survey *survey)
{
    Arena *arena = deployments->arena;
    FOR_EACH (path, &survey->charts) {
        size_t before = deployments->all.len;
        FOR_EACH (use, &deployments->config->charts)
            if (str_eq(path_key(arena, use->path), path_key(arena, *path)))
                add_chart(deployments, *use, true);
        bool is_built = is_used(deployments, *path) || is_used(deployments, path_join(arena, *path, STR("Chart.yaml")));
        if (deployments->all.len == before && !is_built)
            add_chart(deployments, (ChartUse){*path}, false);
    }
}

void deployments_find(Deployments *deployments, const Survey *survey)
{
    Arena *arena = deployments->arena;
    deployments->cache = render_cache_new(arena);
    find_flux_clusters(deployments, survey);
    find_root_kustomizations(deployments, survey);
    find_charts(deployments, survey);
    StrList loose = {0};
    FOR_EACH (path, &survey->files)
        if (!is_used(deployments, *path) && !lies_in_used_folder(deployments, *path))
            VEC_PUSH(arena, &loose, *path);
    loose_files_add(deployments, survey, &loose);
    FOR_EACH (deployment, &deployments->all)
        map_put(arena, &deployments->by_name, deployment->name, deployment);
}
