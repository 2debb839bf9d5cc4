// The input is JSON values, one after another. What we write of each must read back as the same value.
#include <assert.h>

#include "core/doc/json.h"
#include "core/doc/json_write.h"
#include "core/doc/yaml_write.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    JsonReader reader = {source_new(&arena, STR(""), (Str){(const char *)data, size}), (Dialect)(size % 3)};
    Error err;
    for (Document document; json_reader_next(&arena, &reader, &document, &err) == READ_DOCUMENT;) {
        Str json = json_text(&arena, document.root, JSON_AS_GO);
        assert(json.len == json_size(document.root));
        assert(node_equal(document.root, json_parse(&arena, json, reader.dialect, NULL)));
        yaml_write(&(Buf){.arena = &arena}, document.root, (YamlWriteOptions){(YamlWriteDialect)(size % 3)}, &err);
    }
    return 0;
}
