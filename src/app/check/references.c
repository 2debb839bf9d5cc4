#include "app/check/references.h"

#include "api/kube/object.h"
#include "app/validate/old_objects.h"
#include "core/base/path.h"
#include "core/base/suggest.h"
#include "render/input/files.h"

static Str address_of(const Node *const *object)
{
    return (Str){(const char *)object, sizeof *object};
}

static Str kind_and_name(Arena *arena, Str kind, Str name)
{
    return str_join(arena, (Str[]){kind, name}, 2, STR(" "));
}

static bool is_of_the_fleet(const Node *object)
{
    return str_has_suffix(gvk_of(object).group, STR(".open-cluster-management.io"));
}

static void find_duplicates_under(Arena *arena, const Deployments *deployments, const Node *source,
                                  References *references)
{
    Str folder = path_clean(arena, node_string_at(source, "path"));
    bool recurses = node_bool(node_at(source, "directory.recurse"));
    if (!node_at(source, "path") || node_at(source, "plugin") || node_at(source, "directory.include") ||
        node_at(source, "directory.exclude"))
        return;
    Map seen = {0};
    FOR_EACH (deployment, &deployments->all) {
        if (deployment->kind != DEPLOYMENT_FILE || deployment->may_be_partial)
            continue;
        Str own = path_dir(arena, deployment->name);
        if (!str_eq(own, folder) && !(recurses && path_is_within(own, folder)))
            continue;
        FOR_EACH (found, &deployment->objects) {
            const Node *const *object = &found->request.object;
            MapEntry *first = map_entry(arena, &seen, object_identity(arena, *object));
            if (first->constant && object_name(*object).len)
                map_put(arena, &references->duplicates, address_of(object), first->constant);
            else
                first->constant = *object;
        }
    }
}

References references_index(Arena *arena, const Deployments *deployments)
{
    References references = {.is_complete = !deployments->has_unreachable_builds && deployments->unchecked.len == 0};
    Map searched = {0};
    FOR_EACH (deployment, &deployments->all) {
        references.is_complete &= deployment->kind != DEPLOYMENT_CHART;
        FOR_EACH (found, &deployment->objects) {
            const Node *object = found->request.object, *source = node_at(object, "spec.source");
            if (is_of_the_fleet(object))
                map_add(arena, &references.defined, kind_and_name(arena, object_kind(object), object_name(object)));
            if (!str_is(gvk_of(object).group, "argoproj.io") || !str_is(object_kind(object), "Application"))
                continue;
            if (map_add(arena, &searched, node_string_at(source, "path")))
                find_duplicates_under(arena, deployments, source, &references);
            FOR_ITEMS (other, node_at(object, "spec.sources"))
                find_duplicates_under(arena, deployments, other, &references);
        }
    }
    return references;
}

void report_defined_twice(Findings *findings, const Node *object, Position first)
{
    Field root = field_root(object);
    Str where = position_text(findings->arena, position_origin(first));
    cause_add(findings, CAUSE_CHECK, FIELD(FIELD(&root, "metadata"), "name"),
              str_format(findings->arena, "this object is also defined at %.*s, and one would overwrite the other",
                         STR_ARG(where)));
}

// Namespaces are often set only when a policy is deployed, so they are not compared.
static void check_reference(const References *references, Findings *findings, Str kind, const Field *name)
{
    Arena *arena = findings->arena;
    Str wanted = kind_and_name(arena, kind, node_string(name->node));
    if (!name->node || map_find(&references->defined, wanted))
        return;
    if (!references->is_complete) {
        findings_note(findings, name, "%s is not among the objects that could be rendered here", wanted.ptr);
        return;
    }
    Cause *cause =
        cause_add(findings, CAUSE_CHECK, name, str_format(arena, "%s is not defined in these files", wanted.ptr));
    Suggestion nearest = {.typed = wanted};
    FOR_EACH (entry, &references->defined)
        suggestion_offer(&nearest, entry->key);
    if (nearest.best.len)
        cause_hint(findings, cause, "did you mean %.*s?", STR_ARG(nearest.best));
}

void references_check(const References *references, const Node *object, Findings *findings)
{
    const Node *first = map_get(&references->duplicates, address_of(&object));
    if (first)
        report_defined_twice(findings, object, node_position(first));
    Field root = field_root(object);
    if (is_of_the_fleet(object) && str_is(object_kind(object), "PlacementBinding")) {
        const Field *placement = FIELD(&root, "placementRef");
        check_reference(references, findings, object_kind(placement->node), FIELD(placement, "name"));
        FOR_FIELD_ITEMS (subject, FIELD(&root, "subjects"))
            check_reference(references, findings, object_kind(subject->node), FIELD(subject, "name"));
    } else if (is_of_the_fleet(object) && str_is(object_kind(object), "PolicySet")) {
        FOR_FIELD_ITEMS (policy, FIELD(FIELD(&root, "spec"), "policies"))
            check_reference(references, findings, STR("Policy"), policy);
    }
}
