#include "app/check/definitions.h"

#include "app/check/chart_values.h"
#include "core/base/path.h"
#include "render/chart/render.h"

typedef struct {
    CrdSet *crds;
    Arena arena;
    Map names;     // of those that the selected deployments define
    Map charts;    // that have been read
    bool is_rest;  // of the repository
    bool renders_charts;
} Learner;

static void learn(void *context, const Node *object)
{
    Learner *learner = context;
    if (!object_is_crd(object) || (learner->is_rest && map_find(&learner->names, object_name(object))))
        return;
    if (!learner->is_rest)
        map_add(&learner->arena, &learner->names, str_copy(&learner->arena, object_name(object)));
    crd_set_add(learner->crds, object);
}

static void learn_found(void *context, Arena *arena, const FoundObject *found)
{
    (void)arena;
    learn(context, found->request.object);
}

// It is reported when the chart is reviewed.
static void pass_over_failure(void *context, Arena *arena, const Source *source, const Error *err)
{
    (void)context;
    (void)arena;
    (void)source;
    (void)err;
}

static bool mentions_definitions(const ChartPlan *plan)
{
    FOR_EACH (template, &plan->templates)
        if (str_contains(template->source.text, STR("CustomResourceDefinition")))
            return true;
    return plan->root->chart->subcharts.len;
}

// Those among its templates, and those of its subcharts.
static void learn_by_rendering(Learner *learner, const ChartUse *use)
{
    AUTO_ARENA Arena arena = {0};
    AUTO_ARENA Arena scratch = {0};
    ChartFailure failure = {&arena};
    UserValues values;
    ReleaseSettings release = {use->release_name, use->namespace, .schemas = SCHEMAS_LOCAL, .is_rehearsal = true,
                               .traces = true};
    const Chart *chart = chart_use_values(use, &values, &failure) ? chart_load(&arena, use->path, &failure) : NULL;
    const ChartPlan *plan = chart ? chart_plan(&arena, chart, &values, release, &failure) : NULL;
    Capabilities capabilities = capabilities_of_helm(&arena);
    Manifests manifests;
    if (!plan || !mentions_definitions(plan) || !chart_render(&arena, plan, &capabilities, &manifests, &failure))
        return;
    FOR_EACH (manifest, &manifests)
        if (manifest->role == MANIFEST_CRD || str_is(manifest->kind, "CustomResourceDefinition"))
            objects_visit(manifest->source, STREAM_UNKNOWN, &scratch,
                          &(ObjectVisitor){learner, learn_found, pass_over_failure});
}

static void learn_from_chart(Learner *learner, const ChartUse *use)
{
    Arena *arena = &learner->arena;
    Inputs inputs = {0};
    StrList folders = {(Str[]){path_join(arena, use->path, STR("crds"))}, 1};
    if (!map_add(arena, &learner->charts, use->path))
        return;
    if (file_type(folders.items[0].ptr) == FILE_FOLDER && inputs_open(arena, &inputs, &folders, NULL))
        objects_collect(&inputs, STR("CustomResourceDefinition"), learn, learner, NULL);
    if (learner->renders_charts)
        learn_by_rendering(learner, use);
}

static void learn_from(Learner *learner, const DeploymentList *deployments)
{
    FOR_EACH (deployment, deployments) {
        if (deployment->kind == DEPLOYMENT_CHART)
            learn_from_chart(learner, &deployment->chart);
        FOR_EACH (found, &deployment->objects)
            if (!deployment->may_be_partial || node_at(found->request.object, "spec.versions"))
                learn(learner, found->request.object);
    }
}

void definitions_learn(const DeploymentList *selected, const DeploymentList *all, CrdSet *crds)
{
    Learner learner = {crds};
    FOR_EACH (deployment, selected)  // A mere collection of charts is spared from rendering each twice.
        learner.renders_charts |= deployment->objects.len || deployment->is_configured;
    learn_from(&learner, selected);
    learner.is_rest = true;
    learn_from(&learner, all);
    arena_free(&learner.arena);
}
