// The input is an OpenAPI document or a definition, in JSON. Whatever can be imported must open as a target, with the
// fields of all its kinds.
#include <assert.h>
#include <unistd.h>

#include "api/catalog/fields.h"
#include "api/catalog/importer.h"
#include "core/doc/json.h"
#include "fuzz.h"

static void open_and_list(Arena *arena, Str path)
{
    Error err;
    const Target *target = target_open(arena, path, &err);
    assert(target);
    FOR_EACH (kind, &target->kinds)
        if (kind->served && str_is(kind->releases, "*"))
            kind_fields(arena, target, kind);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    const Node *document = json_parse(&arena, (Str){(const char *)data, size}, DIALECT_KUBECTL, NULL);
    Importer importer = {.arena = &arena};
    Import import;
    Error err;
    if (!document || !importer_add(&importer, document) || !importer_finish(&importer, &import, &err))
        return 0;
    Str path = str_format(&arena, "/tmp/muster-fuzz-%d" IMPORT_EXTENSION, (int)getpid());
    if (import_write(&arena, path, &import, &err))
        open_and_list(&arena, path);
    unlink(path.ptr);
    return 0;
}
