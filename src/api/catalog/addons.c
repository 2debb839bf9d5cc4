#include "api/catalog/addons.h"

#include "api/catalog/definitions.h"
#include "api/catalog/frames.h"

enum { VERSION, PLURAL, SCOPE, TITLE, CELL_COUNT };

bool addon_find_kind(Arena *arena, Gvk gvk, AddonKind *kind)
{
    *kind = (AddonKind){.gvk = gvk};
    Str rows, cells[CELL_COUNT];
    if (str_contains_byte(gvk.kind, '.') || str_contains_byte(gvk.kind, '/') ||
        !frame_find(str_format(arena, "addon:%.*s.%.*s", STR_ARG(gvk.kind), STR_ARG(gvk.group)), &rows))
        return false;
    while (frame_next_row(&rows, cells, CELL_COUNT)) {
        VEC_PUSH(arena, &kind->versions, cells[VERSION]);
        kind->plural = cells[PLURAL];
        kind->namespaced = str_is(cells[SCOPE], "Namespaced");
        kind->title = cells[TITLE];
    }
    return true;
}

const Node *addon_definition(Arena *arena, const AddonKind *kind)
{
    Gvk gvk = kind->gvk;
    Str rows = {0};
    frame_find(str_format(arena, "addon:%.*s/%.*s/%.*s", STR_ARG(gvk.group), STR_ARG(gvk.version), STR_ARG(gvk.kind)),
               &rows);
    KindInfo info = {.gvk = gvk, .plural = kind->plural, .namespaced = kind->namespaced};
    return definition_of_rows(arena, &(CatalogView){0}, &info, rows).crd;
}
