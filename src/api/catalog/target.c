#include "api/catalog/target.h"

#include "api/catalog/frames.h"
#include "api/catalog/types.h"
#include "core/base/thread.h"
#include "core/gostd/strconv.h"

typedef struct TargetState {
    Map kinds_by_name;
    pthread_mutex_t lock;  // around the two below
    Arena arena;
    TypeCache types;
} TargetState;

// The release in "kubernetes-1.34", "1.34" or "v1.34.3".
static int release_in_name(Str name)
{
    name = str_trim_prefix(str_trim_prefix(name, STR("kubernetes-")), STR("v"));
    Str major, rest, minor, patch;
    str_cut(name, '.', &major, &rest);
    bool has_patch = str_cut(rest, '.', &minor, &patch);
    return release_parse(has_patch ? str_slice(name, 0, name.len - patch.len - 1) : name);
}

static bool check_release(Arena *arena, Str name, int release, Error *err)
{
    Str rows, cell, oldest = {0}, newest = {0};
    frame_find(STR("kubernetes/releases"), &rows);
    for (; frame_next_row(&rows, &cell, 1); newest = cell) {
        if (release_parse(cell) == release)
            return true;
        oldest = oldest.len ? oldest : cell;
    }
    return error_set(err, "unknown target %s; the targets are kubernetes-%.*s to kubernetes-%.*s",
                     strconv_quote(arena, name), STR_ARG(oldest), STR_ARG(newest));
}

static void read_kinds(Arena *arena, Target *target)
{
    enum { API_VERSION, KIND, PLURAL, SCOPE, RELEASES, TYPE, DEPRECATED, REMOVED, REPLACEMENT, CELL_COUNT };
    Str rows, cells[CELL_COUNT];
    frame_find(STR("kubernetes/kinds"), &rows);
    VEC_RESERVE(arena, &target->kinds, str_count_byte(rows, '\n'));
    while (frame_next_row(&rows, cells, CELL_COUNT)) {
        KindInfo kind = {
            .api_version = cells[API_VERSION],
            .gvk.kind = cells[KIND],
            .plural = cells[PLURAL],
            .namespaced = str_is(cells[SCOPE], "Namespaced"),
            .served = releases_include(cells[RELEASES], target->kubernetes),
            .releases = cells[RELEASES],
            .deprecated = release_parse(cells[DEPRECATED]),
            .removed = release_parse(cells[REMOVED]),
            .replacement = cells[REPLACEMENT],
            .type_name = cells[TYPE],
        };
        if (gvk_parse_api_version(kind.api_version, &kind.gvk, NULL))
            VEC_PUSH(arena, &target->kinds, kind);
    }
}

static void index_kinds(Arena *arena, Target *target)
{
    for (size_t i = target->kinds.len; i-- > 0;) {
        KindInfo *kind = &target->kinds.items[i];
        MapEntry *entry = map_entry(arena, &target->state->kinds_by_name, kind->gvk.kind);
        kind->namesake = entry->value;
        entry->value = kind;
    }
}

static void release_state(void *data)
{
    arena_free(&((TargetState *)data)->arena);
}

const Target *target_open(Arena *arena, Str name, Error *err)
{
    int release = release_in_name(name);
    if (!check_release(arena, name, release, err))
        return NULL;
    TargetState *state = ARENA_NEW(arena, TargetState, 1);
    *state = (TargetState){.lock = PTHREAD_MUTEX_INITIALIZER, .types = {&state->arena, release}};
    arena_on_release(arena, release_state, state);

    Target *target = ARENA_NEW(arena, Target, 1);
    *target = (Target){str_concat(arena, STR("kubernetes-"), release_text(arena, release)), release, .state = state};
    read_kinds(arena, target);
    index_kinds(arena, target);
    return target;
}

const KindInfo *target_kinds_named(const Target *target, Str kind)
{
    return map_get(&target->state->kinds_by_name, kind);
}

const KindInfo *target_find_kind(const Target *target, Str api_version, Str kind)
{
    const KindInfo *found = target_kinds_named(target, kind);
    while (found && !(found->served && str_eq(found->api_version, api_version)))
        found = found->namesake;
    return found;
}

const Schema *target_type_schema(const Target *target, Str type_name)
{
    LOCK_SCOPE(&target->state->lock);
    return type_schema(&target->state->types, type_name);
}

const Schema *target_kind_schema(const Target *target, const KindInfo *kind)
{
    KindInfo *cached = &target->kinds.items[kind - target->kinds.items];
    if (!cached->schema)
        cached->schema = target_type_schema(target, kind->type_name);
    return cached->schema;
}

bool target_owns_group(const Target *target, Str group)
{
    if (!str_contains_byte(group, '.'))  // A custom resource's group must have a dot.
        return true;
    FOR_EACH (kind, &target->kinds)
        if (str_eq(kind->gvk.group, group))
            return true;
    return false;
}
