#include "api/catalog/types.h"

#include <assert.h>

#include "api/catalog/frames.h"
#include "api/schema/decode.h"
#include "core/doc/json.h"

static const struct {
    const char *name;
    SchemaType type;
    GoType go_type;
} scalars[] = {
    {"string", SCHEMA_STRING},
    {"bool", SCHEMA_BOOLEAN},
    {"int32", SCHEMA_INTEGER, GO_INT32},
    {"int64", SCHEMA_INTEGER},
    {"double", SCHEMA_NUMBER},
    {"bytes", SCHEMA_STRING, GO_BYTES},
    {"time", SCHEMA_STRING, GO_TIME},
    {"microtime", SCHEMA_STRING, GO_MICRO_TIME},
    {"quantity", SCHEMA_ANY, GO_QUANTITY},
    {"intorstring", SCHEMA_ANY, GO_INT_OR_STRING},
    {"any", SCHEMA_ANY},
};

static bool build_scalar(Schema *schema)
{
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        if (str_is(schema->name, scalars[i].name)) {
            schema->type = scalars[i].type;
            schema->go_type = scalars[i].go_type;
            return true;
        }
    }
    return false;
}

static void add_default(TypeCache *cache, Schema *schema, Property *property, Str json)
{
    Findings findings = {.arena = cache->arena};
    Field written = field_root(node_copy(cache->arena, json_parse(cache->arena, json, DIALECT_KUBECTL, NULL), false));
    const Node *value = schema_decode(&findings, property->schema, &written, FIELD_VALIDATION_STRICT);
    bool fits = value && findings.causes.len == 0;
    assert((fits || cache->view->imported.len > 0) && schema->defaults.len < 32);
    if (!fits)  // An imported type may have changed under a default of ours.
        return;
    VEC_PUSH(cache->arena, &schema->defaults, (Member){node_new_string(cache->arena, property->name), value});
    property->default_bit = (uint8_t)schema->defaults.len;
}

static void read_defaults(TypeCache *cache, Schema *schema)
{
    enum { NAME, RELEASES, TREATMENT, VALUE, CELL_COUNT };
    Str rows, cells[CELL_COUNT];
    frame_find(str_concat(cache->arena, STR("defaults:"), schema->name), &rows);
    while (frame_next_row(&rows, cells, CELL_COUNT)) {
        const Property *found = schema_property(schema, cells[NAME]);
        if (!found || !view_includes(cache->view, cells[RELEASES]))
            continue;
        Property *property = &schema->properties.items[found - schema->properties.items];
        property->dropped = str_is(cells[TREATMENT], "dropped");
        property->default_if_zero = str_is(cells[TREATMENT], "zero");
        if (!property->dropped)
            add_default(cache, schema, property, cells[VALUE]);
    }
}

static void build_struct(TypeCache *cache, Schema *schema)
{
    enum { NAME, TYPE, RELEASES, KEYWORDS, CELL_COUNT };
    Str rows, cells[CELL_COUNT];
    bool found = view_find(cache->view, schema->name, &rows);
    assert(found || cache->view->imported.len > 0);
    if (!found)  // An import named a type that it does not have, which then takes anything.
        return;
    schema->type = SCHEMA_OBJECT;
    VEC_RESERVE(cache->arena, &schema->properties, str_count_byte(rows, '\n'));
    while (frame_next_row(&rows, cells, CELL_COUNT)) {
        if (!view_includes(cache->view, cells[RELEASES])) {
            AbsentProperty absent = {cells[NAME], view_nearest(cache->view, cells[RELEASES])};
            absent.is_later = absent.release > view_release_like(cache->view, absent.release);
            VEC_PUSH(cache->arena, &schema->absent_properties, absent);
            continue;
        }
        const Node *keywords =
            cells[KEYWORDS].len ? json_parse(cache->arena, cells[KEYWORDS], DIALECT_KUBECTL, NULL) : NULL;
        VEC_PUSH(cache->arena, &schema->properties, (Property){cells[NAME], type_schema(cache, cells[TYPE]), keywords});
    }
    schema_index_properties(cache->arena, schema);
    read_defaults(cache, schema);
}

const Schema *type_schema(TypeCache *cache, Str name)
{
    MapEntry *entry = map_entry(cache->arena, &cache->built, name);
    if (entry->value)
        return entry->value;
    Schema *schema = entry->value = ARENA_NEW(cache->arena, Schema, 1);  // Known before its parts, which may name it.
    schema->name = name;
    if (str_has_prefix(name, STR("[]"))) {
        schema->type = SCHEMA_ARRAY;
        schema->items = type_schema(cache, str_skip(name, 2));
    } else if (str_has_prefix(name, STR("{}"))) {
        schema->type = SCHEMA_OBJECT;
        schema->values = type_schema(cache, str_skip(name, 2));
    } else if (str_has_prefix(name, STR("~"))) {
        schema->go_type = GO_LENIENT;
        schema->items = type_schema(cache, str_skip(name, 1));
    } else if (str_contains_byte(name, '.') || !build_scalar(schema)) {
        build_struct(cache, schema);
    }
    return schema;
}
