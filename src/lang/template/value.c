#include "lang/template/value.h"

#include "core/base/sort.h"

// Up to here, comparing the keys in turn is faster than hashing.
enum { LARGEST_UNINDEXED_MAP = 12 };

const TmplType tmpl_nil_type = {"<nil>", TMPL_NIL};
const TmplType tmpl_bool_type = {"bool", TMPL_BOOL};
const TmplType tmpl_int_type = {"int", TMPL_INT};
const TmplType tmpl_int64_type = {"int64", TMPL_INT};
const TmplType tmpl_uint8_type = {"uint8", TMPL_UINT};
const TmplType tmpl_uint64_type = {"uint64", TMPL_UINT};
const TmplType tmpl_float_type = {"float64", TMPL_FLOAT};
const TmplType tmpl_string_type = {"string", TMPL_STRING};
const TmplType tmpl_bytes_type = {"[]uint8", TMPL_BYTES, &tmpl_uint8_type};
const TmplType tmpl_list_type = {"[]interface {}", TMPL_LIST};
const TmplType tmpl_string_list_type = {"[]string", TMPL_LIST, &tmpl_string_type};
const TmplType tmpl_int_list_type = {"[]int", TMPL_LIST, &tmpl_int_type};
const TmplType tmpl_map_type = {"map[string]interface {}", TMPL_MAP};
const TmplType tmpl_string_map_type = {"map[string]string", TMPL_MAP, &tmpl_string_type};

TmplValue tmpl_list_new(Arena *arena, size_t count)
{
    return (TmplValue){&tmpl_list_type, .list = {ARENA_NEW(arena, TmplValue, count), count}};
}

TmplValue tmpl_list_of(Arena *arena, const TmplValue *items, size_t count)
{
    return (TmplValue){&tmpl_list_type, .list = {arena_copy(arena, items, count * sizeof *items), count}};
}

TmplValue tmpl_string_list(Arena *arena, const Str *items, size_t count)
{
    TmplValue list = tmpl_list_new(arena, count);
    list.type = &tmpl_string_list_type;
    for (size_t i = 0; i < count; i++)
        list.list.items[i] = tmpl_string(items[i]);
    return list;
}

size_t tmpl_field_count(const TmplType *type)
{
    size_t count = 0;
    while (type->fields && type->fields[count].name)
        count++;
    return count;
}

TmplValue tmpl_struct(Arena *arena, const TmplType *type, const TmplValue *fields)
{
    return (TmplValue){type, .fields = arena_copy(arena, fields, tmpl_field_count(type) * sizeof *fields)};
}

size_t tmpl_length(TmplValue value)
{
    switch (tmpl_kind(value)) {
    case TMPL_STRING:
    case TMPL_BYTES:
        return value.string.len;
    case TMPL_LIST:
        return value.list.len;
    case TMPL_MAP:
        return value.map ? value.map->len : 0;
    default:
        return 0;
    }
}

TmplValue tmpl_item(TmplValue list, size_t index)
{
    if (tmpl_kind(list) == TMPL_LIST)
        return list.list.items[index];
    return (TmplValue){&tmpl_uint8_type, .natural = (unsigned char)list.string.ptr[index]};
}

TmplValue tmpl_zero_element(TmplValue map)
{
    return map.type->element ? (TmplValue){map.type->element, .string = {0}} : tmpl_nil();
}

bool tmpl_is_true(TmplValue value)
{
    switch (tmpl_kind(value)) {
    case TMPL_BOOL:
        return value.boolean;
    case TMPL_INT:
    case TMPL_UINT:
        return value.natural != 0;
    case TMPL_FLOAT:
        return value.number != 0;
    case TMPL_STRUCT:
        return !tmpl_is_pointer(value) || value.fields;
    case TMPL_OBJECT:
        return true;
    default:
        return tmpl_length(value) > 0;
    }
}

const char *tmpl_type_name(TmplValue value)
{
    return value.type ? value.type->name : "<nil>";
}

const char *tmpl_kind_name(TmplValue value)
{
    static const char names[][8] = {
        [TMPL_NONE] = "invalid", [TMPL_NIL] = "invalid",   [TMPL_BOOL] = "bool",     [TMPL_INT] = "int",
        [TMPL_UINT] = "uint64",  [TMPL_FLOAT] = "float64", [TMPL_STRING] = "string", [TMPL_BYTES] = "slice",
        [TMPL_LIST] = "slice",   [TMPL_MAP] = "map",       [TMPL_STRUCT] = "struct", [TMPL_OBJECT] = "struct",
    };
    if (value.type == &tmpl_int64_type || value.type == &tmpl_uint8_type)
        return value.type->name;
    return tmpl_is_pointer(value) ? "ptr" : names[tmpl_kind(value)];
}

TmplMap *tmpl_map_new(Arena *arena, size_t capacity)
{
    TmplMap *map = arena_bytes(arena, sizeof *map);
    *map = (TmplMap){.items = arena_bytes(arena, capacity * sizeof *map->items), .cap = (uint32_t)capacity};
    return map;
}

TmplMap *tmpl_map_copy(Arena *arena, const TmplMap *map)
{
    TmplMap *copy = tmpl_map_new(arena, map ? map->len : 0);
    for (uint32_t i = 0; map && i < map->len; i++)
        tmpl_map_set(arena, copy, map->items[i].key, map->items[i].value);
    return copy;
}

TmplValue *tmpl_map_find(const TmplMap *map, Str key)
{
    if (!map)
        return NULL;
    if (map->index) {
        const MapEntry *entry = map_find(map->index, key);
        return entry ? &map->items[entry->number].value : NULL;
    }
    for (TmplEntry *entry = map->items, *end = entry + map->len; entry < end; entry++)
        if (entry->key.len == key.len && (key.len == 0 || (entry->key.ptr[0] == key.ptr[0] && str_eq(entry->key, key))))
            return &entry->value;
    return NULL;
}

TmplValue tmpl_map_get(const TmplMap *map, Str key)
{
    const TmplValue *value = tmpl_map_find(map, key);
    return value ? *value : (TmplValue){0};
}

void tmpl_map_set(Arena *arena, TmplMap *map, Str key, TmplValue value)
{
    if (!value.type)
        value = tmpl_nil();
    TmplValue *present = tmpl_map_find(map, key);
    if (present) {
        *present = value;
        return;
    }
    if (map->len == map->cap) {
        map->cap = MAX(2 * map->cap, 4);
        map->items = arena_grow(arena, map->items, map->len * sizeof *map->items, map->cap * sizeof *map->items);
    }
    map->items[map->len++] = (TmplEntry){key, value};

    if (!map->index && map->len > LARGEST_UNINDEXED_MAP)
        map->index = ARENA_NEW(arena, Map, 1);
    while (map->index && map->index->len < map->len) {
        size_t position = map->index->len;
        map_entry(arena, map->index, map->items[position].key)->number = position;
    }
}

void tmpl_map_remove(TmplMap *map, Str key)
{
    TmplValue *value = tmpl_map_find(map, key);
    if (!value)
        return;
    TmplEntry *entry = (TmplEntry *)((char *)value - offsetof(TmplEntry, value));
    *entry = map->items[--map->len];
    if (map->index) {
        map_find(map->index, entry->key)->number = (size_t)(entry - map->items);
        map_remove(map->index, key);
    }
}

static int compare_entries(const void *a, const void *b, void *context)
{
    (void)context;
    return str_compare(((const TmplEntry *)a)->key, ((const TmplEntry *)b)->key);
}

TmplEntry *tmpl_map_sorted(Arena *arena, const TmplMap *map)
{
    if (!map)
        return NULL;
    TmplEntry *entries = arena_copy(arena, map->items, map->len * sizeof *entries);
    sort_stable(entries, map->len, sizeof *entries, compare_entries, NULL);
    return entries;
}
