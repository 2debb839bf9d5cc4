// What the drafts' own schemas ask of a schema, beyond what it takes to apply it.
#include "api/jsonschema/rules.h"
#include "core/base/ascii.h"

static bool is_string(const Node *value)
{
    return value->kind == NODE_STRING;
}

static bool is_bool(const Node *value)
{
    return value->kind == NODE_BOOL;
}

static bool is_no_empty_list(const Node *value)
{
    return value->kind != NODE_LIST || value->len > 0;
}

static bool has_no_repeats(const Node *list)
{
    size_t first, second;
    return !jsonschema_find_repeat(list, &first, &second);
}

static bool has_no_fragment(const Node *id)
{
    return !str_contains_byte(str_trim_suffix(node_string(id), STR("#")), '#');
}

static bool is_anchor(const Node *value)
{
    Str name = node_string(value);
    for (size_t i = 0; i < name.len; i++)
        if (!ascii_is_letter(name.ptr[i]) && name.ptr[i] != '_' &&
            (i == 0 || !str_contains_byte(STR("0123456789-.:"), name.ptr[i])))
            return false;
    return name.len > 0;
}

static bool lists_only_names(const Node *dependencies)
{
    FOR_MEMBERS (member, dependencies)
        FOR_ITEMS (item, member->value)
            if (!is_string(item))
                return false;
    return true;
}

static bool is_no_bool(const Node *value)
{
    return !is_bool(value);
}

static bool holds_no_bool(const Node *schemas)
{
    FOR_MEMBERS (member, schemas)
        if (is_bool(member->value))
            return false;
    return true;
}

static const struct {
    const char *keyword;
    JsonDraft first_draft, last_draft;
    bool (*holds)(const Node *value);
    const char *expected;
} demands[] = {
    {"id", JSON_DRAFT_4, JSON_DRAFT_4, is_string, "a string"},
    {"$id", JSON_DRAFT_6, JSON_DRAFT_2020, is_string, "a string"},
    {"$id", JSON_DRAFT_2019, JSON_DRAFT_2020, has_no_fragment, "without a fragment, unless '$schema' names draft-07"},
    {"$anchor", JSON_DRAFT_2019, JSON_DRAFT_2020, is_anchor, "a name"},
    {"$schema", JSON_DRAFT_4, JSON_DRAFT_2020, is_string, "a string"},
    {"$comment", JSON_DRAFT_7, JSON_DRAFT_2020, is_string, "a string"},
    {"format", JSON_DRAFT_2019, JSON_DRAFT_2020, is_string, "a string"},
    {"contentEncoding", JSON_DRAFT_7, JSON_DRAFT_2020, is_string, "a string"},
    {"contentMediaType", JSON_DRAFT_7, JSON_DRAFT_2020, is_string, "a string"},
    {"readOnly", JSON_DRAFT_7, JSON_DRAFT_2020, is_bool, "true or false"},
    {"writeOnly", JSON_DRAFT_7, JSON_DRAFT_2020, is_bool, "true or false"},
    {"deprecated", JSON_DRAFT_2019, JSON_DRAFT_2020, is_bool, "true or false"},
    {"enum", JSON_DRAFT_4, JSON_DRAFT_7, has_no_repeats, "an array of distinct values"},
    {"items", JSON_DRAFT_4, JSON_DRAFT_2019, is_no_empty_list, "a schema, or an array of at least one"},
    {"dependencies", JSON_DRAFT_4, JSON_DRAFT_2020, lists_only_names, "an object of schemas and arrays of names"},
    {"required", JSON_DRAFT_4, JSON_DRAFT_4, is_no_empty_list, "an array of at least one name, in draft-04"},
    {"exclusiveMinimum", JSON_DRAFT_4, JSON_DRAFT_4, is_bool, "true or false, in draft-04"},
    {"exclusiveMaximum", JSON_DRAFT_4, JSON_DRAFT_4, is_bool, "true or false, in draft-04"},
    {"items", JSON_DRAFT_4, JSON_DRAFT_4, is_no_bool, "an object or an array, in draft-04"},
    {"not", JSON_DRAFT_4, JSON_DRAFT_4, is_no_bool, "an object, in draft-04"},
    {"properties", JSON_DRAFT_4, JSON_DRAFT_4, holds_no_bool, "an object of objects, in draft-04"},
};

const char *jsonschema_metaschema_fault(const Member *member, JsonDraft draft)
{
    for (size_t i = 0; i < COUNT_OF(demands); i++)
        if (demands[i].first_draft <= draft && draft <= demands[i].last_draft &&
            str_is(member_name(member), demands[i].keyword) && !demands[i].holds(member->value))
            return demands[i].expected;
    return NULL;
}
