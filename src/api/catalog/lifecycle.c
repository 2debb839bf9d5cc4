#include "api/catalog/lifecycle.h"

#include "api/catalog/frames.h"
#include "core/base/buf.h"
#include "core/base/suggest.h"

Str kind_deprecation_warning(Arena *arena, const Target *target, const KindInfo *kind)
{
    if (!kind->deprecated || kind->deprecated > target->kubernetes)
        return STR("");
    Buf text = {.arena = arena};
    buf_printf(&text, "%.*s %.*s is deprecated in v%s+", STR_ARG(kind->api_version), STR_ARG(kind->gvk.kind),
               release_text(arena, kind->deprecated).ptr);
    if (kind->removed)
        buf_printf(&text, ", unavailable in v%s+", release_text(arena, kind->removed).ptr);
    if (kind->replacement.len)
        buf_printf(&text, "; use %.*s", STR_ARG(kind->replacement));
    return buf_finish(&text);
}

// Served or not.
static const KindInfo *find_known(const Target *target, Str api_version, Str name)
{
    const KindInfo *kind = target_kinds_named(target, name);
    while (kind && !str_eq(kind->api_version, api_version))
        kind = kind->namesake;
    return kind;
}

// The served kind of that name, in the same group if there is one, and not deprecated if there is a choice.
static const KindInfo *served_namesake(const Target *target, Str group, Str name)
{
    const KindInfo *best = NULL;
    int best_score = -1;
    for (const KindInfo *kind = target_kinds_named(target, name); kind; kind = kind->namesake) {
        int score = 2 * str_eq(kind->gvk.group, group) + !kind->deprecated;
        if (kind->served && score >= best_score) {
            best = kind;
            best_score = score;
        }
    }
    return best;
}

const KindInfo *kind_replacement(const Target *target, const KindInfo *kind)
{
    Str api_version, name;
    for (const KindInfo *next = kind; next && str_cut(next->replacement, ' ', &api_version, &name);) {
        next = find_known(target, api_version, name);
        if (next && next->served)
            return next;
    }
    const KindInfo *namesake = served_namesake(target, kind->gvk.group, kind->gvk.kind);
    return namesake == kind ? NULL : namesake;
}

static Str hint_for_known_kind(Arena *arena, const Target *target, const KindInfo *kind)
{
    Buf text = {.arena = arena};
    int nearest = releases_nearest(kind->releases, target->kubernetes);
    int removed = nearest && nearest < target->kubernetes ? nearest + 1 : kind->removed;
    buf_printf(&text, "%.*s %.*s ", STR_ARG(kind->api_version), STR_ARG(kind->gvk.kind));
    if (nearest > target->kubernetes)
        buf_printf(&text, "is served from Kubernetes %s on", release_text(arena, nearest).ptr);
    else if (removed && removed <= target->kubernetes)
        buf_printf(&text, "was removed in Kubernetes %s", release_text(arena, removed).ptr);
    else
        buf_add_c(&text, "is not served by default");
    const KindInfo *replacement = kind_replacement(target, kind);
    if (replacement)
        buf_printf(&text, "; use %.*s %.*s", STR_ARG(replacement->api_version), STR_ARG(replacement->gvk.kind));
    return buf_finish(&text);
}

Str kind_unserved_hint(Arena *arena, const Target *target, Str api_version, Str name)
{
    const KindInfo *known = find_known(target, api_version, name);
    if (known)
        return hint_for_known_kind(arena, target, known);
    Str group, version;
    const KindInfo *namesake =
        served_namesake(target, str_cut(api_version, '/', &group, &version) ? group : STR(""), name);
    if (namesake)
        return str_format(arena, "%.*s is in %.*s", STR_ARG(name), STR_ARG(namesake->api_version));
    Suggestion nearest = {.typed = name};
    FOR_EACH (kind, &target->kinds)
        if (kind->served)
            suggestion_offer(&nearest, kind->gvk.kind);
    return nearest.best.len ? str_format(arena, "did you mean \"%.*s\"?", STR_ARG(nearest.best)) : STR("");
}
