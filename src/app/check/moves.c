#include "app/check/moves.h"

#include "app/validate/old_objects.h"
#include "core/base/path.h"

typedef struct {
    size_t counts[2];  // earlier, and now
    const Node *objects[2];
} Sightings;

static void sight(Arena *arena, Map *all, Str key, int side, const Node *object)
{
    MapEntry *entry = map_entry(arena, all, key);
    Sightings *sightings = entry->value = entry->value ? entry->value : ARENA_NEW(arena, Sightings, 1);
    sightings->counts[side]++;
    sightings->objects[side] = object;
}

static void sight_all(Arena *arena, Map *all, const Deployments *deployments, int side)
{
    FOR_EACH (deployment, &deployments->all)
        FOR_EACH (found, &deployment->objects) {
            if (deployment->may_be_partial)
                continue;
            const Node *object = found->request.object;
            Str parts[] = {object_identity(arena, object), path_dir(arena, deployment->name)};
            sight(arena, all, parts[0], side, object);
            if (deployment->kind == DEPLOYMENT_FILE)
                sight(arena, all, str_join(arena, parts, 2, STR(" in ")), side, object);
        }
}

Map moves_find(Arena *arena, const Deployments *earlier, const Deployments *now)
{
    Map all = {0}, moves = {0};
    sight_all(arena, &all, earlier, 0);
    sight_all(arena, &all, now, 1);
    FOR_EACH (entry, &all) {
        const Sightings *sightings = entry->value;
        if (sightings->counts[0] == 1 && sightings->counts[1] == 1)
            map_put(arena, &moves, address_key(&sightings->objects[1]), sightings->objects[0]);
    }
    return moves;
}

const Node *moves_earlier_form(const Map *moves, const Node *object)
{
    return map_get(moves, address_key(&object));
}
