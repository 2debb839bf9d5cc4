// The input is a JSON list: a schema, and then values to check against it.
#include "api/jsonschema/jsonschema.h"
#include "core/doc/json.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    const Node *list = json_parse(&arena, (Str){(const char *)data, size}, DIALECT_HELM, NULL);
    if (node_item_count(list) == 0)
        return 0;
    Error err;
    const JsonSchema *schema = jsonschema_compile(&arena, node_item(list, 0), (JsonSchemaOptions){0}, &err);
    for (size_t i = 1; schema && i < node_item_count(list); i++)
        jsonschema_validate(&arena, schema, node_item(list, i));
    return 0;
}
