#include "app/check/roots.h"

#include "app/check/usage.h"
#include "core/base/path.h"
#include "core/base/sort.h"
#include "render/input/files.h"
#include "render/input/outline.h"
#include "render/kustomize/kustomize.h"
#include "render/policygen/policygen.h"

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
        usage_add(deployments, file->key);
    if (unit->folder.len && through_flux)
        usage_add(deployments, unit->folder);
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
    usage_add(deployments, path);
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

static bool is_flux_entry(const Node *object)
{
    return flux_is_kustomization(object) && node_at(object, "spec.sourceRef");
}

// A file without the `needle` is not parsed.
static bool holds(Deployments *deployments, Str path, Str needle, bool (*is_wanted)(const Node *object))
{
    Render quiet = {deployments->arena, deployments->cache};
    const Source *source = render_read(&quiet, path, NULL);
    source = source ? source_as_utf8(deployments->arena, source) : NULL;
    const NodeList *documents =
        source && str_contains(source->text, needle) ? render_documents(&quiet, path, NULL) : NULL;
    for (size_t i = 0; documents && i < documents->len; i++)
        if (is_wanted(documents->items[i]))
            return true;
    return false;
}

void roots_find_flux_clusters(Deployments *deployments, const Survey *survey)
{
    Arena *arena = deployments->arena;
    StrList entries = {0};
    FOR_EACH (path, &survey->files)
        if (holds(deployments, *path, STR("kustomize.toolkit.fluxcd.io/"), is_flux_entry))
            VEC_PUSH(arena, &entries, *path);
    sort_stable(entries.items, entries.len, sizeof(Str), compare_flux_entries, NULL);
    FOR_EACH (path, &entries)
        if (!usage_has(deployments, *path))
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

static FluxUnit *build_folder(Deployments *deployments, Str folder, const Node *kustomization)
{
    Arena *arena = deployments->arena;
    FluxUnit *unit = ARENA_NEW(arena, FluxUnit, 1);
    *unit = (FluxUnit){.folder = folder, .render = {arena, deployments->cache}};
    KustomizeOptions options = {
        .any_file = true, .sites_without_manifests = deployments->sites_without_manifests, .allows_gaps = true};
    if (!kustomize_build_with(&unit->render, &options, folder, kustomization, NULL, &unit->objects))
        unit->objects.len = 0;
    return unit;
}

void roots_build(Deployments *deployments, Str folder)
{
    Arena *arena = deployments->arena;
    const FluxUnit *unit = build_folder(deployments, folder, NULL);
    if (is_scaffolding(deployments, unit))
        VEC_PUSH(arena, &deployments->unchecked, (UncheckedFile){folder, folder, UNRENDERED_TEMPLATE});
    else
        add_build(deployments, unit, deployments_relative(deployments, arena, folder), false);
}

// Kustomizations that list each other have no root, and a component that nothing lists is never built.
static void find_unreached(Deployments *deployments, const Survey *survey)
{
    Arena *arena = deployments->arena;
    FOR_EACH (folder, &survey->kustomizations) {
        Str file = kustomization_path(arena, *folder);
        if (usage_has(deployments, file))
            continue;
        Render quiet = {arena, deployments->cache};
        bool is_component = str_is(node_string_at(kustomization_read(&quiet, *folder, NULL), "kind"), "Component");
        if (is_component && !usage_has(deployments, *folder))
            VEC_PUSH(arena, &deployments->unchecked, (UncheckedFile){file, *folder, "a component that nothing uses"});
        const FluxUnit *unit = is_component ? NULL : build_folder(deployments, *folder, NULL);
        if (unit && str_has_prefix(unit->render.failure.text, STR("cycle: ")))
            add_build(deployments, unit, deployments_relative(deployments, arena, *folder), false);
    }
}

// One that is run by a script. Where its paths do not start from its own folder, it is left for the loose files.
static void build_lone_generator(Deployments *deployments, Str path)
{
    Arena *arena = deployments->arena;
    Str folder = path_dir(arena, path);
    usage_add_generator_inputs(deployments, folder, path);
    if (kustomization_path(arena, folder).len)
        return;
    const FluxUnit *unit = build_folder(
        deployments, folder, OUTLINE(arena, "{generators: [$0]}", NULL, node_new_string(arena, path_base(path))));
    if (!unit->render.failed)
        add_build(deployments, unit, deployments_relative(deployments, arena, path), false);
}

Map roots_find_kustomizations(Deployments *deployments, const Survey *survey)
{
    Arena *arena = deployments->arena;
    StrList candidates = {0}, roots = {0};
    Map bases = {0};
    FOR_EACH (folder, &survey->kustomizations)
        if (usage_read_kustomization(deployments, *folder))
            VEC_PUSH(arena, &candidates, *folder);
    FOR_EACH (folder, &candidates) {
        if (usage_has(deployments, *folder) || usage_has(deployments, kustomization_path(arena, *folder)))
            map_put(arena, &bases, path_key(arena, *folder), folder);
        else
            VEC_PUSH(arena, &roots, *folder);
    }
    FOR_EACH (folder, &roots)
        roots_build(deployments, *folder);
    find_unreached(deployments, survey);
    FOR_EACH (path, &survey->files)
        if (holds(deployments, *path, STR("PolicyGenerator"), policygen_is_config) && !usage_has(deployments, *path))
            build_lone_generator(deployments, *path);
    return bases;
}
