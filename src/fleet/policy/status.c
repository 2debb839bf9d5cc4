#include "fleet/policy/status.h"

#include "api/kube/object.h"
#include "api/kube/timestamp.h"
#include "core/base/sort.h"
#include "core/doc/edit.h"
#include "core/doc/literal.h"
#include "fleet/policy/message.h"
#include "fleet/policy/resolve.h"

// Equal messages that are closer in time than this count as one on their way to the hub.
enum { REPORT_SPACING_NS = 10000 };

static Str key_of(Arena *arena, Str api_version, Str kind, Str namespace, Str name)
{
    Str parts[] = {kind, namespace, name, resource_group(&(Resource){api_version})};
    return str_join(arena, parts, COUNT_OF(parts), STR("\0"));
}

Str related_object_key(Arena *arena, const Node *related)
{
    const Node *object = node_get(related, STR("object"));
    return key_of(arena, object_api_version(object), object_kind(object), object_namespace(object),
                  object_name(object));
}

// The mark stays with an object for as long as it is the same one, or is one that the policy recreated.
static bool created_by_policy(const Finding *finding, const Node *earlier)
{
    return finding->created || (node_bool(node_at(earlier, "properties.createdByPolicy")) &&
                                str_eq(node_string_at(earlier, "properties.uid"), object_uid(finding->existing)));
}

static const Node *properties_of(Arena *arena, const TemplateResult *result, const Finding *finding,
                                 const Node *earlier)
{
    if (!finding->compared && !finding->created)
        return NULL;
    bool shows_diff = result->template.record_diff != DIFF_LOG && finding->outcome != OUTCOME_UPDATED;
    return MAP_OF(arena, {"createdByPolicy", node_new_bool(arena, created_by_policy(finding, earlier))},
                  {"diff", .text = shows_diff ? finding->diff : STR("")},
                  {"matchesAfterDryRun", finding->matches_after_dry_run ? node_new_bool(arena, true) : NULL},
                  {"uid", .text = finding->uid});
}

static const Node *identity_of(Arena *arena, const Finding *finding)
{
    return MAP_OF(arena, {"name", .text = finding->name}, {"namespace", .text = finding->namespace});
}

static const Node *related_object(Arena *arena, const TemplateResult *result, const Finding *finding,
                                  const Node *earlier, bool whole)
{
    const Node *object = finding->existing;
    if (!whole || !object)
        object = MAP_OF(arena, {"apiVersion", .text = result->resource.api_version},
                        {"kind", .text = result->resource.kind}, {"metadata", identity_of(arena, finding)});
    Compliance compliance = outcome_is_compliant(finding->outcome) ? COMPLIANT : NONCOMPLIANT;
    return MAP_OF(arena, {"compliant", .text = compliance_name(compliance)}, {"object", object},
                  {"properties", properties_of(arena, result, finding, earlier)},
                  {"reason", .text = finding_reason(finding)});
}

// Most entries of a large offline run are of this sort, and can share all but their names.
static bool is_unremarkable(const Finding *finding)
{
    return finding->outcome == OUTCOME_AS_SPECIFIED && finding->compared && !finding->matches_after_dry_run &&
           !finding->uid.len;
}

static int compare_entries(const void *a, const void *b, void *context)
{
    (void)context;
    return str_compare(((const MapEntry *)a)->key, ((const MapEntry *)b)->key);
}

// Of two templates' results for one object, the later counts only if its compliance differs.
static void add_related(Arena *arena, Map *related, const Map *before, const TemplateResult *result, bool whole)
{
    const Node *model = NULL;
    FOR_EACH (finding, &result->findings) {
        Str key = key_of(arena, result->resource.api_version, result->resource.kind, finding->namespace, finding->name);
        MapEntry *entry = map_entry(arena, related, key);
        const Node *first = entry->constant, *earlier = first ? first : map_get(before, key);
        bool shares = !whole && !earlier && is_unremarkable(finding);
        const Node *next = shares && model ? node_with_at(arena, model, "object.metadata", identity_of(arena, finding))
                                           : related_object(arena, result, finding, earlier, whole);
        model = shares ? next : model;
        if (!first || !str_eq(node_string_at(first, "compliant"), node_string_at(next, "compliant")))
            entry->constant = next;
    }
}

static const Node *related_objects(Arena *arena, const Evaluation *evaluation, bool whole)
{
    Map before = {0}, related = {0};
    FOR_ITEMS (old, node_at(evaluation->policy, "status.relatedObjects"))
        map_put(arena, &before, related_object_key(arena, old), old);
    FOR_EACH (result, &evaluation->templates)
        add_related(arena, &related, &before, result, whole);
    // The list is what pruning goes by, so a failure must not make it forget anything.
    FOR_EACH (old, &before)
        if (evaluation->incomplete && !map_find(&related, old->key))
            map_put(arena, &related, old->key, old->constant);

    sort_stable(related.items, related.len, sizeof *related.items, compare_entries, NULL);
    NodeList list = {0};
    FOR_EACH (entry, &related)
        VEC_PUSH(arena, &list, entry->constant);
    return node_list_or_nothing(arena, &list);
}

static const char *state_key(bool compliant)
{
    return compliant ? "compliant" : "noncompliant";
}

static Condition *conditions_of(Arena *arena, const Evaluation *evaluation, bool before_enforcing)
{
    Condition *conditions = ARENA_NEW(arena, Condition, evaluation->templates.len), *condition = conditions;
    FOR_EACH (result, &evaluation->templates) {
        bool as_found = before_enforcing && result->findings.len && !result->failed;
        *condition = as_found ? template_condition(arena, result, true) : result->condition;
        const char *state = state_key(condition->compliant);
        if (str_is(node_string_at(node_at(evaluation->policy, "spec.evaluationInterval"), state), "never"))
            condition->message = str_format(arena,
                                            "%.*s. This policy will not be evaluated again due to "
                                            "spec.evaluationInterval.%s being set to \"never\".",
                                            STR_ARG(condition->message), state);
        condition++;
    }
    return conditions;
}

// The earlier detail is kept, with its time, if it says the same.
static const Node *detail_of(Arena *arena, Str state, const Condition *condition, const Node *earlier, int64_t now)
{
    const Node *old = node_item(node_get(earlier, STR("conditions")), 0);
    if (str_eq(node_string_at(earlier, "Compliant"), state) &&
        str_eq(node_string_at(old, "reason"), condition->reason) &&
        str_eq(node_string_at(old, "message"), condition->message))
        return earlier;
    const Node *entry = MAP_OF(arena, {"lastTransitionTime", .text = timestamp_in_seconds(arena, now)},
                               {"message", .text = condition->message}, {"reason", .text = condition->reason},
                               {"status", .text = STR("True")},
                               {"type", .text = condition->compliant ? STR("notification") : STR("violation")});
    return MAP_OF(arena, {"Compliant", .text = state}, {"Validity", node_new_map(arena, NULL, 0)},
                  {"conditions", node_new_list(arena, &entry, 1)});
}

static const Node *details_of(Arena *arena, const Evaluation *evaluation, const Condition *conditions, int64_t now)
{
    const Node *earlier = node_at(evaluation->policy, "status.compliancyDetails");
    NodeList details = {0};
    for (size_t i = 0; i < evaluation->templates.len; i++) {
        Str state = compliance_name(conditions[i].compliant ? COMPLIANT : NONCOMPLIANT);
        VEC_PUSH(arena, &details, detail_of(arena, state, &conditions[i], node_item(earlier, i), now));
    }
    return node_list_of(arena, &details);
}

static Str customised(Arena *arena, const Node *policy, Compliance compliance, Str default_message)
{
    Str text = node_string_at(node_at(policy, "spec.customMessage"), state_key(compliance == COMPLIANT)), message;
    if (text.len == 0)
        return default_message;
    Error err;
    const Node *data = MAP_OF(arena, {"DefaultMessage", .text = default_message}, {"Policy", policy});
    if (!custom_message_render(arena, text, data, &message, &err))
        return str_format(arena, "%.*s (failure processing the custom message: %s)", STR_ARG(default_message),
                          err.message);
    Str prefix = str_concat(arena, compliance_name(compliance), STR("; "));
    return str_has_prefix(message, prefix) ? message : str_concat(arena, prefix, message);
}

// Times only go forward within a history, since its order on the hub is by time.
static void add_report(Arena *arena, PolicyStatus *out, Compliance compliance, Str message, int64_t now)
{
    const Node *history = node_get(out->status, STR("history"));
    int64_t latest = timestamp_parse(node_string_at(node_item(history, 0), "lastTimestamp"));
    HistoryEntry report = {compliance, policy_message_truncate(arena, message),
                           MAX(now - now % 1000, latest + REPORT_SPACING_NS)};
    VEC_PUSH(arena, &out->reports, report);

    NodeList entries = {0};
    VEC_PUSH(arena, &entries,
             MAP_OF(arena, {"lastTimestamp", .text = timestamp_in_microseconds(arena, report.time)},
                    {"message", .text = report.message}));
    FOR_ITEMS (old, history)
        if (entries.len < HISTORY_LIMIT)
            VEC_PUSH(arena, &entries, old);
    out->status = node_with(arena, out->status, STR("history"), node_list_of(arena, &entries));
}

static void report_conditions(Arena *arena, PolicyStatus *out, const Evaluation *evaluation, const Node *seen_status,
                              const Condition *conditions, int64_t now)
{
    Compliance compliance = COMPLIANT;
    for (size_t i = 0; i < evaluation->templates.len; i++)
        compliance = conditions[i].compliant ? compliance : NONCOMPLIANT;
    const Node *policy = node_with(arena, evaluation->policy, STR("status"), seen_status);
    Str message = policy_default_message(arena, conditions, evaluation->templates.len);
    add_report(arena, out, compliance, customised(arena, policy, compliance, message), now);
}

// A violation that was repaired, or that ran into trouble, is first reported as it was found.
static bool reports_twice(const Evaluation *evaluation)
{
    FOR_EACH (result, &evaluation->templates)
        FOR_EACH (finding, &result->findings)
            if (finding->found != finding->outcome && finding->outcome != OUTCOME_DELETED)
                return true;
    return false;
}

static bool says_the_same(const Node *status, const Node *before)
{
    static const char *const keys[] = {"compliancyDetails", "compliant", "lastEvaluatedGeneration"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!node_equal(node_at(status, keys[i]), node_at(before, keys[i])))
            return false;
    return true;
}

PolicyStatus policy_status(Arena *arena, const Evaluation *evaluation, int64_t now, bool whole_objects)
{
    const Node *policy = evaluation->policy, *before = node_get(policy, STR("status"));
    const Node *generation = node_at(policy, "metadata.generation");
    const Condition *conditions = conditions_of(arena, evaluation, false);
    PolicyStatus out = {MAP_OF(arena, {"compliancyDetails", details_of(arena, evaluation, conditions, now)},
                               {"compliant", .text = compliance_name(evaluation->compliance)},
                               {"history", node_get(before, STR("history"))},
                               {"lastEvaluated", .text = timestamp_in_seconds(arena, now)},
                               {"lastEvaluatedGeneration", node_int(generation) ? generation : NULL},
                               {"relatedObjects", related_objects(arena, evaluation, false)})};
    if (!evaluation->changed && says_the_same(out.status, before))
        return out;

    const Node *seen = out.status;
    if (whole_objects && node_at(policy, "spec.customMessage"))
        seen = node_with(arena, seen, STR("relatedObjects"), related_objects(arena, evaluation, true));
    if (reports_twice(evaluation))
        report_conditions(arena, &out, evaluation, seen, conditions_of(arena, evaluation, true), now);
    report_conditions(arena, &out, evaluation, seen, conditions, now);
    return out;
}

PolicyStatus policy_status_terminating(Arena *arena, const Node *policy, Str leftovers, int64_t now)
{
    const Node *before = node_get(policy, STR("status"));
    Condition condition = {false, STR("Error cleaning up child objects"),
                           str_concat(arena, STR("Failed to delete objects: "), leftovers)};
    const Node *detail =
        detail_of(arena, STR("Terminating"), &condition, node_item(node_at(before, "compliancyDetails"), 0), now);
    PolicyStatus out = {node_with(arena, before, STR("compliancyDetails"), node_new_list(arena, &detail, 1))};
    out.status = node_with(arena, out.status, STR("compliant"), node_new_string(arena, STR("Terminating")));
    if (!says_the_same(out.status, before))
        add_report(arena, &out, NONCOMPLIANT, str_concat(arena, STR("Terminating; violation - "), condition.message),
                   now);
    return out;
}
