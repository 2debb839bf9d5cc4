// Evaluating and enforcing one ConfigurationPolicy when it is due, and recording the outcome.
#include "api/kube/object.h"
#include "api/kube/timestamp.h"
#include "core/base/clock.h"
#include "core/doc/edit.h"
#include "fleet/agent/reconcilers.h"
#include "fleet/controller/events.h"
#include "fleet/controller/log.h"
#include "fleet/policy/prune.h"
#include "fleet/policy/status.h"

#define FINALIZER POLICY_KEY("delete-related-objects")

enum {
    RETRY_MS = 10000,
    OUTAGES_BEFORE_REPORTING = 4,  // A server that stumbles for a moment is no violation.
    RELATED_OBJECTS_IF_TOO_LARGE = 2000,
};

enum { EVALUATIONS, EVALUATION_SECONDS, COMPARISONS, COMPARISON_SECONDS };

static const Metric metrics[] = {
    {"config_policy_evaluation_total", "counter", "Evaluations of the policy.", {"name"}},
    {"config_policy_evaluation_seconds_total", "counter", "Time spent evaluating the policy.", {"name"}},
    {"compare_objects_evaluation_total",
     "counter",
     "Comparisons of the object.",
     {"config_policy_name", "namespace", "object"}},
    {"compare_objects_seconds_total",
     "counter",
     "Time spent comparing the object.",
     {"config_policy_name", "namespace", "object"}},
};

typedef struct {
    Arena *arena;
    Agent *agent;
    Reconcile *reconcile;
    EvaluationState *state;
    View view;
    View server;  // which bypasses the cache
    const Node *policy;
} Pass;

#define ON_CHANGE INT64_C(-1)

// In nanoseconds; ON_CHANGE for `watch`, and CLOCK_NEVER for `never`.
static int64_t interval_for(const Node *policy, Compliance compliance)
{
    Str text = node_string_at(policy, compliance == COMPLIANT ? "spec.evaluationInterval.compliant"
                                                              : "spec.evaluationInterval.noncompliant");
    int64_t interval;
    if (str_is(text, "never"))
        return CLOCK_NEVER;
    return duration_parse(text, &interval, NULL) ? MAX(interval, DURATION_SECOND) : ON_CHANGE;
}

// Reading the namespaces also subscribes to them.
static bool selection_changed(Pass *pass)
{
    NamespaceSelector selector = namespace_selector_of(pass->policy, pass->agent->options->drop_terminating_by_default);
    StrList names;
    Error err;
    if (!namespaces_select(pass->arena, &pass->view.cluster, &selector, &names, &err))
        return false;
    uint64_t before = pass->state->selection;
    pass->state->selection = str_hash(str_join(pass->arena, names.items, names.len, STR(" "))) | 1;
    return before && before != pass->state->selection;
}

static bool follows_changes(const Node *policy)
{
    return interval_for(policy, COMPLIANT) == ON_CHANGE && interval_for(policy, NONCOMPLIANT) == ON_CHANGE;
}

// If it is not, this also arranges to come back when it is.
static bool is_due(Pass *pass)
{
    const Node *policy = pass->policy;
    if (follows_changes(policy))
        return true;
    Compliance compliance = compliance_of(policy);
    int64_t interval = interval_for(policy, compliance);
    if (selection_changed(pass) || interval == ON_CHANGE || compliance == COMPLIANCE_UNKNOWN ||
        pass->state->must_retry ||
        node_int(node_at(policy, "status.lastEvaluatedGeneration")) != node_int(node_at(policy, "metadata.generation")))
        return true;
    if (interval == CLOCK_NEVER)
        return false;
    int64_t elapsed = MAX(timestamp_now() - timestamp_parse(node_string_at(policy, "status.lastEvaluated")), 0);
    if (elapsed < interval)
        reconcile_again_in(pass->reconcile, (interval - elapsed) / DURATION_MILLISECOND + 1);
    return elapsed >= interval;
}

static bool set_finalizer(Pass *pass, bool wanted, Error *err)
{
    const Node *old = node_at(pass->policy, "metadata.finalizers");
    if (node_list_has_string(old, FINALIZER) == wanted)
        return true;
    NodeList finalizers = {0};
    FOR_ITEMS (finalizer, old)
        if (!str_eq(node_string(finalizer), FINALIZER))
            VEC_PUSH(pass->arena, &finalizers, finalizer);
    if (wanted)
        VEC_PUSH(pass->arena, &finalizers, node_new_string(pass->arena, FINALIZER));
    const Node *changed =
        node_with_at(pass->arena, pass->policy, "metadata.finalizers", node_list_of(pass->arena, &finalizers));
    return view_write(&pass->view, WRITE_UPDATE, &resource_configuration_policies, changed, &pass->policy, err);
}

// A patch, so that an edit of the spec meanwhile cannot lose the record of what was just created.
static ClusterAnswer patch_status(Pass *pass, const Node *status, Error *err)
{
    Arena *arena = pass->arena;
    FOR_MEMBERS (old, node_get(pass->policy, STR("status")))
        if (!node_member(status, member_name(old)))
            status = node_with(arena, status, member_name(old), node_new_null(arena));
    const Node *patch =
        MAP_OF(arena, {"metadata", MAP_OF(arena, {"uid", .text = object_uid(pass->policy)})}, {"status", status});
    return cluster_write(arena, &pass->view.cluster,
                         (ClusterWrite){WRITE_PATCH_STATUS, &resource_configuration_policies, pass->policy, patch},
                         NULL, err);
}

// Violations come first, and diffs are left out. Objects that drop off the list will not be pruned.
static const Node *shortened(Arena *arena, const Node *status)
{
    NodeList kept = {0};
    for (Compliance state = NONCOMPLIANT; state >= COMPLIANT; state--)
        FOR_ITEMS (related, node_get(status, STR("relatedObjects")))
            if (kept.len < RELATED_OBJECTS_IF_TOO_LARGE &&
                compliance_parse(node_string_at(related, "compliant")) == state)
                VEC_PUSH(arena, &kept, node_with_at(arena, related, "properties.diff", NULL));
    return node_with(arena, status, STR("relatedObjects"), node_list_of(arena, &kept));
}

// The status goes first, since it carries the same news and is what must not be lost.
static bool record(Pass *pass, const PolicyStatus *status, Error *err)
{
    ClusterAnswer answer = patch_status(pass, status->status, err);
    if (answer == CLUSTER_TOO_LARGE)
        answer = patch_status(pass, shortened(pass->arena, status->status), err);
    if (answer != CLUSTER_OK)
        return answer == CLUSTER_NOT_FOUND;
    const Node *owner = node_item(node_at(pass->policy, "metadata.ownerReferences"), 0);
    Str name = object_display_name(pass->arena, pass->policy);
    FOR_EACH (report, &status->reports) {
        // A custom message can show whole objects, so it stays out of the log.
        LOG(LOG_INFO, "evaluated", {"policy", .text = name},
            {"compliance", .text = compliance_name(report->compliance)},
            {"detail", .text = node_at(pass->policy, "spec.customMessage") ? STR("") : report->message});
        if (owner)
            event_record(pass->arena, &pass->view.cluster,
                         (Event){owner, pass->policy, object_namespace(pass->policy), report->compliance != COMPLIANT,
                                 str_concat(pass->arena, STR("policy: "), name), report->message,
                                 STR("ComplianceStateUpdate"), STR("configuration-policy-controller"), report->time});
    }
    return true;
}

static bool clean_up(Pass *pass, Error *err)
{
    if (!node_list_has_string(node_at(pass->policy, "metadata.finalizers"), FINALIZER))
        return true;
    Leftovers left = policy_prune(pass->arena, &pass->server.cluster, pass->policy, NULL);
    if (left.names.len == 0)
        return set_finalizer(pass, false, err);
    PolicyStatus status = policy_status_terminating(
        pass->arena, pass->policy, str_join(pass->arena, left.names.items, left.names.len, STR(", ")), timestamp_now());
    return (status.reports.len == 0 || record(pass, &status, err)) &&
           error_set(err, "%zu objects are still to be deleted", left.names.len);
}

// What could not be deleted stays in the list, to be tried again.
static const Node *prune(Pass *pass, const Node *status)
{
    const Node *related = node_get(status, STR("relatedObjects"));
    Leftovers left = policy_prune(pass->arena, &pass->server.cluster, pass->policy, related);
    FOR_EACH (entry, &left.related)
        related = node_with_item(pass->arena, related, node_item_count(related), *entry);
    pass->state->must_retry |= left.related.len > 0;
    return node_with(pass->arena, status, STR("relatedObjects"), related);
}

static void count(const Pass *pass, const Evaluation *evaluation, double seconds)
{
    Counters *counters = &pass->agent->controller.counters;
    Str name = pass->reconcile->name;
    counters_add(counters, &metrics[EVALUATIONS], &name, 1);
    counters_add(counters, &metrics[EVALUATION_SECONDS], &name, seconds);
    FOR_EACH (result, &evaluation->templates) {
        if (result->failed)
            counters_add(counters, &metric_user_errors,
                         (Str[]){object_label(pass->policy, POLICY_KEY("policy")), name, STR("invalid-template")}, 1);
        FOR_EACH (finding, &result->findings) {
            if (!finding->compared)
                continue;
            Str labels[] = {
                name, finding->namespace,
                str_format(pass->arena, "%.*s.%.*s", STR_ARG(result->resource.plural), STR_ARG(finding->name))};
            counters_add(counters, &metrics[COMPARISONS], labels, 1);
            counters_add(counters, &metrics[COMPARISON_SECONDS], labels, finding->seconds);
        }
    }
}

static void log_diffs(const Pass *pass, const Evaluation *evaluation)
{
    FOR_EACH (result, &evaluation->templates)
        FOR_EACH (finding, &result->findings)
            if (result->template.record_diff == DIFF_LOG && finding->diff.len)
                LOG(LOG_INFO, "an object differs", {"policy", .text = pass->reconcile->name},
                    {"diff", .text = finding->diff});
}

static void plan_next(Pass *pass, const Evaluation *evaluation)
{
    int64_t interval = interval_for(pass->policy, evaluation->compliance);
    FOR_EACH (result, &evaluation->templates)
        pass->state->must_retry |= result->unknown_kind;
    pass->state->must_retry &= interval != CLOCK_NEVER;
    if (pass->state->must_retry)
        reconcile_again_in(pass->reconcile, RETRY_MS);
    if (interval != ON_CHANGE && interval != CLOCK_NEVER)
        reconcile_again_in(pass->reconcile, interval / DURATION_MILLISECOND + 1);
}

static bool evaluate(Pass *pass, Error *err)
{
    Arena *arena = pass->arena;
    const Node *policy = pass->policy;
    bool measures = pass->agent->controller.serves_metrics;
    View objects = cache_view(pass->view.cache, pass->reconcile);
    objects.whole = true;
    objects.unwatched = interval_for(policy, COMPLIANT) != ON_CHANGE && interval_for(policy, NONCOMPLIANT) != ON_CHANGE;
    EvaluateOptions options = {policy_is_enforced(policy), pass->agent->options->drop_terminating_by_default,
                               .times_objects = measures};
    double started = clock_seconds();
    Evaluation evaluation = policy_evaluate(arena, &objects.cluster, policy, options);
    if (measures)
        count(pass, &evaluation, clock_seconds() - started);

    pass->state->must_retry = true;
    pass->state->outages = objects.outage ? pass->state->outages + 1 : 0;
    if (objects.outage && !evaluation.changed && pass->state->outages < OUTAGES_BEFORE_REPORTING)
        return error_set(err, "the API server did not answer");
    pass->state->must_retry = evaluation.retry;
    PolicyStatus status = policy_status(arena, &evaluation, timestamp_now(), !objects.unwatched);
    if (!evaluation.incomplete)
        status.status = prune(pass, status.status);
    plan_next(pass, &evaluation);

    // In watch mode the time of the evaluation is no news, and an agent at rest writes nothing.
    const Node *before = node_with(arena, node_get(policy, STR("status")), STR("lastEvaluated"),
                                   node_at(status.status, "lastEvaluated"));
    if (interval_for(policy, evaluation.compliance) == ON_CHANGE && node_equal(before, status.status))
        return true;
    log_diffs(pass, &evaluation);
    return record(pass, &status, err);
}

// If the owner went while we were not running, its task is the one that deletes this policy.
static void meet_owner(const Pass *pass)
{
    Str owner = node_string_at(object_owner(pass->policy, STR("Policy")), "name");
    if (!pass->state->met_owner && owner.len && pass->agent->policies)
        queue_add(pass->reconcile->queue, &pass->agent->sync_templates, pass->reconcile->namespace, owner);
    pass->state->met_owner = true;
}

bool reconcile_configuration_policy(Reconcile *reconcile, Error *err)
{
    Agent *agent = reconcile->context;
    Cache *cache = agent->controller.cache;
    Pass pass = {reconcile->arena,
                 agent,
                 reconcile,
                 reconcile->state,
                 cache_view(cache, reconcile),
                 cache_view(cache, reconcile)};
    pass.server.unwatched = true;
    if (!view_get(&pass.view, &resource_configuration_policies, reconcile->namespace, reconcile->name, &pass.policy,
                  err))
        return false;
    if ((reconcile->gone = !pass.policy)) {
        for (size_t i = 0; i < COUNT_OF(metrics); i++)
            counters_forget(&agent->controller.counters, &metrics[i], reconcile->name);
        return true;
    }
    reconcile_keep_pace(reconcile, &pass.state->pace_credit, AGENT_PACE_MS, AGENT_BURST);
    meet_owner(&pass);
    if (object_is_terminating(pass.policy))
        return clean_up(&pass, err);
    return set_finalizer(&pass, policy_prune_behavior(pass.policy) != PRUNE_NONE, err) &&
           (!is_due(&pass) || evaluate(&pass, err));
}
