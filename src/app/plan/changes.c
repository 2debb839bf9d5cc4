// A change reaches a cluster if one of its replicas appears, goes, or would be rewritten by the hub.
#include "api/kube/object.h"
#include "app/plan/steps.h"
#include "fleet/policy/resolve.h"

enum { MOST_FIELDS = 5 };

typedef struct {
    Arena *arena;
    Buf path;
    StrList fields;
} Comparison;

static void compare(Comparison *comparison, const Node *old, const Node *new);

static void compare_member(Comparison *comparison, Str key, const Node *old, const Node *new)
{
    size_t length = comparison->path.len;
    buf_printf(&comparison->path, str_contains_byte(key, '.') ? "[%.*s]" : length ? ".%.*s" : "%.*s", STR_ARG(key));
    compare(comparison, node_get(old, key), node_get(new, key));
    comparison->path.len = length;
}

// Only paths are kept, since a value may be a Secret's.
static void compare(Comparison *comparison, const Node *old, const Node *new)
{
    if (comparison->fields.len > MOST_FIELDS || node_equal(old, new))
        return;
    if (node_is(old, NODE_MAP) && node_is(new, NODE_MAP)) {
        FOR_MEMBERS (member, new)
            compare_member(comparison, member_name(member), old, new);
        FOR_MEMBERS (member, old)
            if (!node_get(new, member_name(member)))
                compare_member(comparison, member_name(member), old, new);
    } else if (node_is(old, NODE_LIST) && node_is(new, NODE_LIST) && old->len == new->len) {
        size_t length = comparison->path.len;
        FOR_ITEMS (item, new) {
            buf_printf(&comparison->path, "[%zu]", item_index);
            compare(comparison, old->items[item_index], item);
            comparison->path.len = length;
        }
    } else {
        VEC_PUSH(comparison->arena, &comparison->fields,
                 comparison->fields.len < MOST_FIELDS ? str_copy(comparison->arena, buf_str(&comparison->path))
                                                      : STR("..."));
    }
}

static StrList differing_fields(Arena *arena, const Node *old, const Node *new)
{
    Comparison comparison = {arena, {.arena = arena}};
    compare(&comparison, old, new);
    return comparison.fields;
}

// One policy at both revisions.
typedef struct {
    Plan *plan;
    const Plan *earlier;
    PlanPolicy *policy;
    const PlanPolicy *was;
    bool has_templates;
    const PlanReplica *like[2][2];  // by whether it was, and is, overridden
    Arena arena, scratch;
    Map lists;
} Revisions;

// A field that differs between two makings of one replica, as with `randAlpha`, tells of no change.
static StrList changed_fields(Revisions *both, const PlanReplica *old, const PlanReplica *new)
{
    Arena *arena = &both->scratch;
    const Node *object = plan_replica_object(arena, both->plan, both->policy, new);
    StrList fields = differing_fields(arena, plan_replica_object(arena, both->earlier, both->was, old), object);
    if (fields.len == 0 || !both->has_templates ||
        !node_equal(node_get(both->was->object, STR("spec")), node_get(both->policy->object, STR("spec"))))
        return fields;
    StrList by_chance = differing_fields(arena, object, plan_replica_object(arena, both->plan, both->policy, new));
    StrList kept = {0};
    FOR_EACH (field, &fields)
        if (!str_list_contains(&by_chance, *field))
            VEC_PUSH(arena, &kept, *field);
    return kept;
}

static void compare_replicas(Revisions *both, const PlanReplica *old, PlanReplica *new)
{
    const PlanReplica **like = &both->like[old->overridden][new->overridden];
    if (*like && !both->has_templates) {
        new->changed_fields = (*like)->changed_fields;
    } else {
        arena_reset(&both->scratch);
        StrList fields = changed_fields(both, old, new);
        new->changed_fields = fields.len ? list_shared(both->plan->arena, &both->arena, &both->lists, &fields) : NULL;
    }
    new->change = new->changed_fields ? PLAN_CHANGED : PLAN_SAME;
    *like = new;
}

static void add_removed(Plan *plan, PlanPolicy *merged, const PlanReplica *old)
{
    VEC_PUSH(plan->arena, &merged->replicas,
             (PlanReplica){map_get(&plan->hub->clusters, old->cluster->name), old->bindings, .change = PLAN_REMOVED,
                           .enforced = old->enforced});
}

static void merge_replicas(Plan *plan, const Plan *earlier, PlanPolicy *policy, const PlanPolicy *was)
{
    Revisions both = {plan, earlier, policy, was,
                      tree_mentions(policy->object, STR("{{hub")) || tree_mentions(was->object, STR("{{hub"))};
    PlanPolicy merged = {0};
    VEC_RESERVE(plan->arena, &merged.replicas, MAX(policy->replicas.len, was->replicas.len));
    size_t next = 0;
    FOR_EACH (new, &policy->replicas) {
        const PlanReplica *old = was->replicas.items;
        while (next < was->replicas.len && str_compare(old[next].cluster->name, new->cluster->name) < 0)
            add_removed(plan, &merged, &old[next++]);
        if (next < was->replicas.len && str_eq(old[next].cluster->name, new->cluster->name))
            compare_replicas(&both, &old[next++], new);
        else
            new->change = PLAN_ADDED;
        VEC_PUSH(plan->arena, &merged.replicas, *new);
    }
    while (next < was->replicas.len)
        add_removed(plan, &merged, &was->replicas.items[next++]);
    policy->replicas = merged.replicas;
    arena_free(&both.arena);
    arena_free(&both.scratch);
}

static void merge_clusters(Plan *plan, const Plan *earlier)
{
    FOR_EACH (cluster, &plan->clusters)
        (*cluster)->change = map_find(&earlier->hub->clusters, (*cluster)->name) ? PLAN_SAME : PLAN_ADDED;
    FOR_EACH (old, &earlier->clusters) {
        if (map_find(&plan->hub->clusters, (*old)->name))
            continue;
        PlanCluster *gone = hub_cluster_named(plan, (*old)->name, NULL);
        *gone = (PlanCluster){gone->name, .object = (*old)->object, .source = (*old)->source, .change = PLAN_REMOVED};
    }
    clusters_number(&plan->clusters);
}

static void mark_reach(PlanPolicy *policy)
{
    FOR_EACH (replica, &policy->replicas) {
        if (replica->change != PLAN_SAME && policy->change == PLAN_SAME)
            policy->change = PLAN_CHANGED;
        if (replica->change != PLAN_SAME && replica->cluster->change == PLAN_SAME)
            replica->cluster->change = PLAN_CHANGED;
    }
}

void changes_mark(Plan *plan, const Plan *earlier)
{
    Arena *arena = plan->arena;
    merge_clusters(plan, earlier);
    Map before = {0}, now = {0};
    FOR_EACH (policy, &plan->policies)
        map_add(arena, &now, (*policy)->full_name);
    FOR_EACH (old, &earlier->policies) {
        map_put(arena, &before, (*old)->full_name, *old);
        PlanPolicy gone = {(*old)->namespace, (*old)->name, (*old)->full_name, (*old)->object, .change = PLAN_REMOVED};
        if (!map_find(&now, gone.full_name))
            VEC_PUSH(arena, &plan->policies, arena_copy(arena, &gone, sizeof gone));
    }
    policies_sort(plan);
    FOR_EACH (policy, &plan->policies) {
        const PlanPolicy *was = map_get(&before, (*policy)->full_name);
        if (!was)
            (*policy)->change = PLAN_ADDED;
        merge_replicas(plan, earlier, *policy, was ? was : &(PlanPolicy){0});
        mark_reach(*policy);
    }
}
