#include "fleet/policy/message.h"

#include "core/base/buf.h"
#include "core/base/map.h"
#include "core/base/sort.h"
#include "core/gostd/utf8.h"

enum { MESSAGE_LIMIT = 4096 };

#define LACKS_OBJECT "K8s does not have a `must have` object"

static const struct {
    const char *object_reason, *condition_reason, *phrase;
} wordings[] = {
    [OUTCOME_AS_SPECIFIED] = {"Resource found as expected", "K8s `must have` object already exists",
                              "found as specified"},
    [OUTCOME_CREATED] = {"K8s creation success", "K8s creation success", "was created successfully"},
    [OUTCOME_UPDATED] = {"K8s update success", "K8s update success", "was updated successfully"},
    [OUTCOME_DELETED] = {"K8s deletion success", "K8s deletion success", "was deleted successfully"},
    [OUTCOME_NOT_FOUND] = {"Resource not found but should exist", LACKS_OBJECT, "not found"},
    [OUTCOME_MISMATCH] = {"Resource found but does not match", LACKS_OBJECT, "found but not as specified"},
    [OUTCOME_MISSING_AS_EXPECTED] = {"Resource not found as expected", "K8s `must not have` object already missing",
                                     "missing as expected"},
    [OUTCOME_FOUND] = {"Resource found but should not exist", "K8s has a `must not have` object", "found"},
};

Str finding_reason(const Finding *finding)
{
    return finding->outcome == OUTCOME_TROUBLE ? finding->reason : str_from(wordings[finding->outcome].object_reason);
}

typedef VEC(const Finding *) FindingRefs;

typedef struct {
    Arena *arena;
    Str plural, stray_namespace;
    StrList reasons, clauses;
} Summary;

// Adds to the list that a map keeps for the key.
static void collect(Arena *arena, Map *lists, Str key, Str item)
{
    MapEntry *entry = map_entry(arena, lists, key);
    if (!entry->value)
        entry->value = ARENA_NEW(arena, StrList, 1);
    StrList *list = entry->value;
    if (list->len == 0 || !str_eq(VEC_LAST(list), item))
        VEC_PUSH(arena, list, item);
}

static Str sorted_and_joined(Arena *arena, StrList *list)
{
    str_sort(list->items, list->len);
    return str_join(arena, list->items, list->len, STR(", "));
}

static Str where(Arena *arena, StrList *namespaces)
{
    Str joined = sorted_and_joined(arena, namespaces);
    if (joined.len == 0)
        return joined;
    return str_concat(arena, namespaces->len > 1 ? STR(" in namespaces: ") : STR(" in namespace "), joined);
}

// Names that were met in the same namespaces share a clause.
static void add_outcome(Summary *summary, Outcome outcome, const FindingRefs *findings)
{
    Arena *arena = summary->arena;
    Map namespaces_by_name = {0}, names_by_place = {0};
    FOR_EACH (finding, findings)
        collect(arena, &namespaces_by_name, (*finding)->label,
                summary->stray_namespace.len ? summary->stray_namespace : (*finding)->namespace);
    FOR_EACH (entry, &namespaces_by_name)
        collect(arena, &names_by_place, where(arena, entry->value), entry->key);

    StrList places = {0};
    FOR_EACH (entry, &names_by_place)
        VEC_PUSH(arena, &places, entry->key);
    str_sort(places.items, places.len);
    FOR_EACH (place, &places) {
        Str names = sorted_and_joined(arena, map_get(&names_by_place, *place));
        Str brackets = names.len ? str_format(arena, " [%.*s]", STR_ARG(names)) : names;
        VEC_PUSH(arena, &summary->clauses,
                 str_format(arena, "%.*s%.*s %s%.*s", STR_ARG(summary->plural), STR_ARG(brackets),
                            wordings[outcome].phrase, STR_ARG(*place)));
    }
    VEC_PUSH(arena, &summary->reasons, str_from(wordings[outcome].condition_reason));
}

static int compare_reasons(const void *a, const void *b, void *context)
{
    (void)context;
    return str_compare((*(const Finding *const *)a)->reason, (*(const Finding *const *)b)->reason);
}

static void add_troubles(Summary *summary, FindingRefs *findings)
{
    Map said = {0};
    sort_stable(findings->items, findings->len, sizeof *findings->items, compare_reasons, NULL);
    FOR_EACH (finding, findings) {
        if (map_add(summary->arena, &said, (*finding)->reason))
            VEC_PUSH(summary->arena, &summary->reasons, (*finding)->reason);
        if (map_add(summary->arena, &said, (*finding)->message))
            VEC_PUSH(summary->arena, &summary->clauses, (*finding)->message);
    }
}

Condition template_condition(Arena *arena, const TemplateResult *result, bool before_enforcing)
{
    AUTO_ARENA Arena scratch = {0};
    FindingRefs by_outcome[OUTCOME_TROUBLE + 1] = {0};
    bool compliant = true;
    FOR_EACH (finding, &result->findings) {
        Outcome outcome = before_enforcing ? finding->found : finding->outcome;
        compliant &= outcome_is_compliant(outcome);
        if (compliant || !outcome_is_compliant(outcome))
            VEC_PUSH(&scratch, &by_outcome[outcome], finding);
    }
    Summary summary = {&scratch, result->resource.plural, result->stray_namespace};
    for (Outcome outcome = 0; outcome < OUTCOME_TROUBLE; outcome++)
        if (by_outcome[outcome].len && outcome_is_compliant(outcome) == compliant)
            add_outcome(&summary, outcome, &by_outcome[outcome]);
    add_troubles(&summary, &by_outcome[OUTCOME_TROUBLE]);
    return (Condition){compliant, str_join(arena, summary.reasons.items, summary.reasons.len, STR("; ")),
                       str_join(arena, summary.clauses.items, summary.clauses.len, STR("; "))};
}

Str policy_default_message(Arena *arena, const Condition *conditions, size_t count)
{
    bool compliant = true;
    for (size_t i = 0; i < count; i++)
        compliant &= conditions[i].compliant;
    Buf message = {.arena = arena};
    buf_add(&message, compliance_name(compliant ? COMPLIANT : NONCOMPLIANT));
    for (size_t i = 0; i < count; i++) {
        buf_add_c(&message, conditions[i].compliant ? "; notification - " : "; violation - ");
        buf_add(&message, conditions[i].message);
    }
    return buf_str(&message);
}

Str policy_message_truncate(Arena *arena, Str message)
{
    if (message.len <= MESSAGE_LIMIT)
        return message;
    Str mark = STR("...[truncated]");
    size_t kept = MESSAGE_LIMIT - mark.len;
    while (kept && utf8_is_continuation(message.ptr[kept]))
        kept--;
    return str_concat(arena, str_slice(message, 0, kept), mark);
}
