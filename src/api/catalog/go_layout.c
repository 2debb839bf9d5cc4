#include "api/catalog/go_layout.h"

#include "api/catalog/frames.h"
#include "core/base/map.h"
#include "core/base/thread.h"

// One type's layout in one release.
typedef struct Known {
    int release;
    const GoLayout *layout;
    const struct Known *next;  // of the same type
} Known;

static const GoLayout *read_layout(Arena *arena, LayoutForm form, Str type, int release)
{
    enum { JSON_NAME, GO_NAME, TYPE, RELEASES, TRAITS, CELL_COUNT };
    Str rows, cells[CELL_COUNT];
    if (!frame_find(str_concat(arena, form == LAYOUT_INTERNAL ? STR("internal:") : STR("go:"), type), &rows))
        return NULL;
    GoLayout *layout = ARENA_NEW(arena, GoLayout, 1);
    while (frame_next_row(&rows, cells, CELL_COUNT)) {
        Str name = str_trim_prefix(cells[JSON_NAME], STR("../"));
        if (releases_include(cells[RELEASES], release))
            VEC_PUSH(arena, layout,
                     (GoField){node_new_string(arena, name), node_new_string(arena, cells[GO_NAME]), cells[TYPE],
                               .is_in_parent = name.len < cells[JSON_NAME].len,
                               .is_pointer = str_has_prefix(cells[TRAITS], STR("pointer")),
                               .always_written = str_has_suffix(cells[TRAITS], STR("always"))});
    }
    return layout;
}

const GoLayout *go_layout(LayoutForm form, Str type, int release)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Arena arena;
    static Map by_type[LAYOUT_FORMS];

    LOCK_SCOPE(&lock);
    const Known *first = map_get(&by_type[form], type);
    for (const Known *known = first; known; known = known->next)
        if (known->release == release)
            return known->layout;
    Known added = {release, read_layout(&arena, form, type, release), first};
    map_put(&arena, &by_type[form], str_copy(&arena, type), arena_copy(&arena, &added, sizeof added));
    return added.layout;
}

const GoField *go_layout_field(const GoLayout *layout, Str json_name)
{
    FOR_EACH (field, layout)
        if (str_eq(node_text(field->json_name), json_name))
            return field;
    return NULL;
}
