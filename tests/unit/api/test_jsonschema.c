// The keywords that the recorded Helm cases do not reach.
#include "unit.h"

#include "api/jsonschema/jsonschema.h"
#include "core/doc/yaml.h"

#define DRAFT_4 "$schema: 'http://json-schema.org/draft-04/schema#', "
#define DRAFT_7 "$schema: 'http://json-schema.org/draft-07/schema#', "

static const Node *load_other(void *context, Arena *arena, Str uri, Error *err)
{
    (void)context;
    return yaml_parse(arena, str_is(uri, "file:///schemas/other.json") ? STR("{$defs: {n: {type: 'null'}}}") : STR("["),
                      DIALECT_YAML_V3, err);
}

TEST(gives_the_first_violation)
{
    static const struct {
        const char *schema, *value, *expected;
    } cases[] = {
        {"{" DRAFT_4 "minimum: 1, exclusiveMinimum: true}", "1", ": exclusiveMinimum: got 1, want 1"},
        {"{multipleOf: 0.01}", "19.99", ""},
        {"{maximum: 65535}", "1234567.5", ": maximum: got 1,234,567.5, want 65,535"},
        {"{" DRAFT_7 "$ref: '#/definitions/a', type: string, definitions: {a: {}}}", "1", ""},
        {"{" DRAFT_7 "format: date-time}", "'2016-12-31t23:59:60z'", ""},
        {"{" DRAFT_7 "format: hostname}", "-a", ": '-a' is not valid hostname: label starts with hyphen"},
        {"{" DRAFT_7 "dependencies: {a: [b]}}", "{a: 1}", ": properties 'b' required, if 'a' exists"},
        {"{properties: {a/b: {items: {enum: [x, 1]}}}}", "{a/b: [x, y]}", "/a~1b/1: value must be one of 'x', 1"},
        {"{contains: {type: string}, maxContains: 1}", "[a, b]", ": maxContains: got 2, want 1"},
        {"{oneOf: [{}, {}]}", "1", ": 'oneOf' failed, subschemas 0, 1 matched"},
        {"{propertyNames: {maxLength: 1}}", "{ab: 1}", ": invalid propertyName 'ab'"},
        {"{anyOf: [{prefixItems: [{}]}], unevaluatedItems: false}", "[1, 2]", "/1: false schema"},
        {"{$ref: '#a', $defs: {x: {$anchor: a, type: string}}}", "1", ": got number, want string"},
        {"{$ref: 'other.json#/$defs/n'}", "1", ": got number, want null"},
        {"{$ref: list, $defs: {own: {$dynamicAnchor: t, type: string}, list: {$id: list, items: {$dynamicRef: '#t'}, "
         "$defs: {t: {$dynamicAnchor: t}}}}}",
         "[1]", "/0: got number, want string"},
        {"{$ref: '#'}", "1", ": the schema refers to itself without end, or takes more than 20000000 steps to apply"},
        {"{$ref: '#/nowhere'}", "1", "'$ref' names \"#/nowhere\", which is not in the schema"},
        {"{required: true}", "1", "'required' must be an array of distinct strings"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error err;
        JsonSchemaOptions options = {.uri = STR("file:///schemas/main.json"), .load = load_other};
        const JsonSchema *schema = jsonschema_compile(
            arena, yaml_parse(arena, str_from(cases[i].schema), DIALECT_YAML_V3, NULL), options, &err);
        JsonViolations found = {0};
        if (schema)
            found =
                jsonschema_validate(arena, schema, yaml_parse(arena, str_from(cases[i].value), DIALECT_YAML_V3, NULL));
        Str first = found.len ? str_format(arena, "%.*s: %.*s", STR_ARG(found.items[0].pointer),
                                           STR_ARG(found.items[0].message))
                              : STR("");
        assert_str(schema ? first : error_text(&err), cases[i].expected);
    }
}

TEST_MAIN(TEST_CASE(gives_the_first_violation))
