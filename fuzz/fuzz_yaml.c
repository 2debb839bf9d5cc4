// YAML and JSON as kubectl reads them, and our scanner against libyaml.
#include "fuzz.h"

#include "core/doc/encoding.h"
#include "core/doc/json_write.h"
#include "core/doc/stream.h"
#include "yaml_agreement.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    Str bytes = {(const char *)data, size};
    if (yaml_agreement(&arena, bytes, (Dialect)(size % 3)) == YAML_DISAGREES)
        abort();

    Stream stream = {.source = source_new(&arena, STR(""), encoding_to_utf8(&arena, bytes))};
    Document document;
    Error err;
    for (ReadStatus status; (status = stream_next(&arena, &stream, &document, &err)) != READ_END;) {
        if (status == READ_FAILED)
            continue;
        Str json = json_text(&arena, document.root, JSON_AS_GO);
        if (json.len != json_size(document.root) ||
            !node_equal(document.root, json_parse(&arena, json, DIALECT_KUBECTL, NULL)))
            abort();
    }
    return 0;
}
