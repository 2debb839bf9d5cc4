#include "fleet/policy/merge.h"

#include "api/kube/quantity.h"
#include "core/base/map.h"
#include "core/base/sort.h"
#include "core/doc/edit.h"
#include "core/gostd/strconv.h"

// Pairing the items of a longer list may try many merges in vain, so they are tried in a scratch arena.
enum { SHORT_LIST = 16 };

static void add_text(Buf *out, const Node *value, bool sort_lists);

static Str text_of(Arena *arena, const Node *value, bool sort_lists)
{
    if (node_is(value, NODE_STRING))
        return node_string(value);
    Buf text = {.arena = arena};
    add_text(&text, value, sort_lists);
    return buf_str(&text);
}

static void add_list_text(Buf *out, const Node *list, bool sort_lists)
{
    Str *texts = ARENA_NEW(out->arena, Str, list->len);
    FOR_ITEMS (item, list)
        texts[item_index] = text_of(out->arena, item, sort_lists);
    if (sort_lists)
        str_sort(texts, list->len);
    buf_add_byte(out, '[');
    buf_add(out, str_join(out->arena, texts, list->len, STR(" ")));
    buf_add_byte(out, ']');
}

static void add_map_text(Buf *out, const Node *map, bool sort_lists)
{
    const Member *members = node_sorted_members(out->arena, map);
    buf_add_c(out, "map[");
    for (size_t i = 0; i < map->len; i++) {
        buf_add_c(out, i ? " " : "");
        buf_add(out, member_name(&members[i]));
        buf_add_byte(out, ':');
        add_text(out, members[i].value, sort_lists);
    }
    buf_add_byte(out, ']');
}

static void add_text(Buf *out, const Node *value, bool sort_lists)
{
    switch (value ? (NodeKind)value->kind : NODE_NULL) {
    case NODE_NULL:
        buf_add_c(out, "<nil>");
        break;
    case NODE_BOOL:
        buf_add_c(out, value->boolean ? "true" : "false");
        break;
    case NODE_INT:
        buf_add_int(out, value->integer);
        break;
    case NODE_FLOAT:
        strconv_add_float(out, value->number, 'g', -1, 64);
        break;
    case NODE_STRING:
        buf_add(out, node_string(value));
        break;
    case NODE_LIST:
        add_list_text(out, value, sort_lists);
        break;
    case NODE_MAP:
        add_map_text(out, value, sort_lists);
        break;
    }
}

Str value_text(Arena *arena, const Node *value)
{
    return text_of(arena, value, false);
}

static bool same_text(const Comparer *comparer, const Node *a, const Node *b)
{
    return a == b || str_eq(value_text(comparer->arena, a), value_text(comparer->arena, b));
}

static bool is_zero(const Node *scalar)
{
    return node_is(scalar, NODE_STRING) ? scalar->len == 0
                                        : node_is_scalar(scalar) && !node_bool(scalar) && node_number(scalar) == 0;
}

static bool read_quantity(const Node *value, Quantity *quantity)
{
    return node_is(value, NODE_STRING) && quantity_parse(node_string(value), quantity, NULL);
}

bool value_same_quantity(const Node *a, const Node *b)
{
    Quantity x, y;
    return read_quantity(a, &x) && read_quantity(b, &y) && quantity_compare(x, y) == 0;
}

static bool maps_equivalent(Comparer *comparer, const Node *merged, const Node *existing, bool lenient);

typedef struct {
    Str text;
    const Node *item;
} SortedItem;

static int compare_items(const void *a, const void *b, void *context)
{
    (void)context;
    return str_compare(((const SortedItem *)a)->text, ((const SortedItem *)b)->text);
}

static const SortedItem *sorted_items(Arena *arena, const Node *list)
{
    SortedItem *sorted = ARENA_NEW(arena, SortedItem, list->len);
    FOR_ITEMS (item, list)
        sorted[item_index] = (SortedItem){list->len > 1 ? text_of(arena, item, true) : STR(""), item};
    sort_stable(sorted, list->len, sizeof *sorted, compare_items, NULL);
    return sorted;
}

// Maps within lists always compare leniently, with the items of `merged` in the merged role.
static bool lists_equivalent(Comparer *comparer, const Node *merged, const Node *existing)
{
    if (merged->len != existing->len)
        return false;
    const SortedItem *left = sorted_items(comparer->arena, merged), *right = sorted_items(comparer->arena, existing);
    for (size_t i = 0; i < merged->len; i++) {
        const Node *a = left[i].item, *b = right[i].item;
        bool equivalent = node_is(a, NODE_MAP) ? node_is(b, NODE_MAP) && maps_equivalent(comparer, a, b, true)
                                               : same_text(comparer, a, b);
        if (!equivalent)
            return false;
    }
    return true;
}

static bool strings_equivalent(const Comparer *comparer, const Node *merged, const Node *existing)
{
    if (node_is(existing, NODE_STRING))
        return str_eq(node_string(merged), node_string(existing)) || value_same_quantity(merged, existing);
    Quantity quantity;
    return existing && !read_quantity(merged, &quantity) && same_text(comparer, merged, existing);
}

static bool fields_equivalent(Comparer *comparer, const Node *merged, const Node *existing, bool lenient)
{
    switch ((NodeKind)merged->kind) {
    case NODE_MAP:
        return node_is(existing, NODE_MAP) ? maps_equivalent(comparer, merged, existing, lenient)
                                           : lenient && merged->len == 0;
    case NODE_LIST:
        return node_is(existing, NODE_LIST) ? lists_equivalent(comparer, merged, existing) : merged->len == 0;
    case NODE_STRING:
        return strings_equivalent(comparer, merged, existing);
    default:
        if (!node_is_null(existing))
            return same_text(comparer, merged, existing);
        comparer->unsure |= merged->kind != NODE_NULL;
        return is_zero(merged);
    }
}

static bool maps_equivalent(Comparer *comparer, const Node *merged, const Node *existing, bool lenient)
{
    if (merged == existing)
        return true;
    if (merged->len < existing->len)
        return false;
    FOR_MEMBERS (member, merged)
        if (!fields_equivalent(comparer, member->value, node_get(existing, member_name(member)), lenient))
            return false;
    return true;
}

bool value_equivalent(Comparer *comparer, const Node *merged, const Node *existing)
{
    if (node_is(merged, NODE_MAP))
        return node_is(existing, NODE_MAP) && maps_equivalent(comparer, merged, existing, comparer->lenient);
    if (node_is(merged, NODE_LIST))  // Here, unlike under a key, upstream gives the two lists each other's roles.
        return node_is(existing, NODE_LIST) ? lists_equivalent(comparer, existing, merged)
                                            : merged->len == 0 && node_is_null(existing);
    if (comparer->lenient && node_is_null(merged) != node_is_null(existing)) {
        comparer->unsure = true;
        return is_zero(node_is_null(merged) ? existing : merged);
    }
    return same_text(comparer, merged, existing);
}

static const Node *merge_maps(Comparer *comparer, const Node *wanted, const Node *existing)
{
    Member *members = arena_bytes(comparer->arena, ((size_t)wanted->len + existing->len) * sizeof *members);
    size_t count = 0;
    FOR_MEMBERS (old, existing) {
        const Member *given = node_member(wanted, member_name(old));
        members[count++] = given ? (Member){given->key, value_merge(comparer, given->value, old->value)} : *old;
    }
    FOR_MEMBERS (given, wanted)
        if (!node_member(existing, member_name(given)))
            members[count++] = *given;
    comparer->unsure |= count > existing->len;
    return node_with_members(comparer->arena, wanted, members, count);
}

// The merged item, if the wanted item stands for the existing one; otherwise NULL.
static const Node *claim(Comparer *comparer, const Node *wanted, const Node *existing)
{
    const Node *merged = wanted;
    if (node_is(wanted, NODE_MAP) && node_is(existing, NODE_MAP)) {
        comparer->unsure = false;  // Upstream forgets what the earlier items of the list raised.
        merged = merge_maps(comparer, wanted, existing);
    }
    bool was_unsure = comparer->unsure;
    if (value_equivalent(comparer, merged, existing))
        return merged;
    comparer->unsure = was_unsure;
    Str name = node_string(node_get(existing, STR("name")));
    return name.len && str_eq(name, node_string(node_get(wanted, STR("name")))) ? merged : NULL;
}

static const Node *claim_after_trial(Comparer *comparer, Arena *scratch, const Node *wanted, const Node *existing)
{
    Comparer trial = {scratch, comparer->lenient, comparer->unsure, .in_trial = true};
    bool claimed = claim(&trial, wanted, existing) != NULL;
    arena_reset(scratch);
    if (claimed)
        return claim(comparer, wanted, existing);
    comparer->unsure = trial.unsure;
    return NULL;
}

typedef struct {
    const Node *item;
    size_t count;
} ItemGroup;

typedef VEC(ItemGroup) ItemGroups;

// Items with the same text, in order of first appearance.
static ItemGroups group_items(Arena *arena, const Node *list)
{
    ItemGroups groups = {0};
    Map seen = {0};
    FOR_ITEMS (item, list) {
        MapEntry *entry = map_entry(arena, &seen, list->len > 1 ? value_text(arena, item) : STR(""));
        if (!entry->number) {
            VEC_PUSH(arena, &groups, (ItemGroup){item, 0});
            entry->number = groups.len;
        }
        groups.items[entry->number - 1].count++;
    }
    return groups;
}

// The wanted items come first. Pairing is greedy, and existing items that found no partner are appended.
static const Node *merge_lists(Comparer *comparer, const Node *wanted, const Node *existing)
{
    Arena *arena = comparer->arena;
    AUTO_ARENA Arena scratch = {0};
    bool with_trials = wanted->len > SHORT_LIST && !comparer->in_trial, unsure_before = comparer->unsure;
    const Node **items = ARENA_NEW(arena, const Node *, (size_t)wanted->len + existing->len);  // NULL: unclaimed
    size_t count = wanted->len;

    comparer->unsure = false;
    ItemGroups groups = group_items(arena, existing);
    FOR_EACH (group, &groups) {
        for (size_t i = 0; i < wanted->len && group->count; i++) {
            if (items[i])
                continue;
            items[i] = with_trials ? claim_after_trial(comparer, &scratch, wanted->items[i], group->item)
                                   : claim(comparer, wanted->items[i], group->item);
            group->count -= items[i] != NULL;
        }
        for (; group->count; group->count--)
            items[count++] = group->item;
    }
    comparer->unsure |= unsure_before;
    FOR_ITEMS (item, wanted)
        if (!items[item_index])
            items[item_index] = item;
    return node_with_items(arena, wanted, items, count);
}

const Node *value_merge(Comparer *comparer, const Node *wanted, const Node *existing)
{
    if (node_is(wanted, NODE_MAP) && node_is(existing, NODE_MAP))
        return merge_maps(comparer, wanted, existing);
    if (node_is(wanted, NODE_LIST) && node_item_count(existing))
        return merge_lists(comparer, wanted, existing);
    return node_is_null(wanted) && node_is(existing, NODE_MAP) ? existing : wanted;
}
