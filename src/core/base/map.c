#include "core/base/map.h"

static size_t slot_mask(const Map *map)
{
    return map->cap * 2 - 1;
}

// The slot that holds the key, or the empty one where it would go.
static uint32_t *probe(const Map *map, Str key, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        uint32_t *slot = &map->slots[i & slot_mask(map)];
        if (!*slot)
            return slot;
        const MapEntry *entry = &map->items[*slot - 1];
        if (entry->hash == hash && str_eq(entry->key, key))
            return slot;
    }
}

static void grow(Arena *arena, Map *map)
{
    size_t cap = map->cap ? map->cap * 2 : 8;
    map->items = arena_grow(arena, map->items, map->cap * sizeof *map->items, cap * sizeof *map->items);
    map->slots = ARENA_NEW(arena, uint32_t, cap * 2);
    map->cap = cap;
    for (size_t i = 0; i < map->len; i++)
        *probe(map, map->items[i].key, map->items[i].hash) = (uint32_t)i + 1;
}

MapEntry *map_find(const Map *map, Str key)
{
    uint32_t position = map->len ? *probe(map, key, (uint32_t)str_hash(key)) : 0;
    return position ? &map->items[position - 1] : NULL;
}

MapEntry *map_entry(Arena *arena, Map *map, Str key)
{
    if (map->len == map->cap)
        grow(arena, map);
    uint32_t hash = (uint32_t)str_hash(key), *slot = probe(map, key, hash);
    if (!*slot) {
        map->items[map->len++] = (MapEntry){.key = key, .hash = hash};
        *slot = (uint32_t)map->len;
    }
    return &map->items[*slot - 1];
}

bool map_add(Arena *arena, Map *map, Str key)
{
    size_t before = map->len;
    map_entry(arena, map, key);
    return map->len > before;
}

// Empties a slot, and moves later ones back so that no probe stops short at the hole.
static void close_hole(Map *map, size_t hole)
{
    size_t mask = slot_mask(map);
    for (size_t i = (hole + 1) & mask; map->slots[i]; i = (i + 1) & mask) {
        size_t home = map->items[map->slots[i] - 1].hash;
        if (((i - home) & mask) >= ((i - hole) & mask)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole] = 0;
}

bool map_remove(Map *map, Str key)
{
    uint32_t *slot = map->len ? probe(map, key, (uint32_t)str_hash(key)) : NULL;
    if (!slot || !*slot)
        return false;
    uint32_t position = *slot;
    close_hole(map, (size_t)(slot - map->slots));
    if (position < map->len) {
        MapEntry last = map->items[map->len - 1];
        *probe(map, last.key, last.hash) = position;
        map->items[position - 1] = last;
    }
    map->len--;
    return true;
}
