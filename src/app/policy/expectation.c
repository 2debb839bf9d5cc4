#include "app/policy/expectation.h"

#include "fleet/policy/merge.h"

typedef struct {
    Arena *arena;
    ExpectationLines *lines;  // NULL while items are being tried against one another
} Comparing;

PRINTF_LIKE(4, 5)
static bool say(const Comparing *comparing, bool matches, const Node *expected, const char *format, ...)
{
    if (!comparing->lines)
        return matches;
    va_list arguments;
    va_start(arguments, format);
    VEC_PUSH(comparing->arena, comparing->lines,
             (ExpectationLine){matches, str_vformat(comparing->arena, format, arguments), expected});
    va_end(arguments);
    return matches;
}

static bool compare(const Comparing *comparing, const char *path, const Node *expected, const Node *actual);

static bool compare_maps(const Comparing *comparing, const char *path, const Node *expected, const Node *actual)
{
    const Member *members = node_sorted_members(comparing->arena, expected);
    bool all = true;
    for (size_t i = 0; i < expected->len; i++) {
        Str key = member_name(&members[i]);
        const Node *found = node_get(actual, key);
        if (found)
            all &= compare(comparing, str_format(comparing->arena, "%s.%.*s", path, STR_ARG(key)).ptr, members[i].value,
                           found);
        else
            all = say(comparing, false, members[i].key, "Key '%.*s' not found in result at path '%s'", STR_ARG(key),
                      path);
    }
    return all;
}

static bool matches_some_item(const Node *expected, const Node *list)
{
    FOR_ITEMS (item, list) {
        AUTO_ARENA Arena scratch = {0};
        if (compare(&(Comparing){&scratch}, "", expected, item))
            return true;
    }
    return false;
}

static bool compare_lists(const Comparing *comparing, const char *path, const Node *expected, const Node *actual)
{
    bool all = true;
    for (size_t i = 0; all && i < expected->len; i++) {
        all = matches_some_item(expected->items[i], actual);
        say(comparing, all, expected->items[i], "%s[%zu] %s", path, i, all ? "matches" : "does not match any elements");
    }
    return say(comparing, all, expected, "%s %s", path, all ? "matches" : "does not match the elements");
}

static bool compare(const Comparing *comparing, const char *path, const Node *expected, const Node *actual)
{
    if (node_is(expected, NODE_MAP))
        return compare_maps(comparing, path, expected, actual);
    if (node_is(expected, NODE_LIST))
        return compare_lists(comparing, path, expected, actual);
    Str wanted = value_text(comparing->arena, expected), got = value_text(comparing->arena, actual);
    bool same = str_eq(wanted, got);
    return say(comparing, same, expected, "%s: '%.*s' does %smatch '%.*s'", path, STR_ARG(wanted), same ? "" : "not ",
               STR_ARG(got));
}

bool expectation_compare(Arena *arena, const Node *expected, const Node *actual, ExpectationLines *lines)
{
    return compare(&(Comparing){arena, lines}, "", expected, actual);
}
