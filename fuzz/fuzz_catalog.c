// The input is an imported catalog, whose checksum is put right. If it opens, each of its kinds is listed and used.
#include <unistd.h>
#include <zlib.h>

#include "api/admission/admission.h"
#include "api/catalog/fields.h"
#include "api/catalog/imports.h"
#include "core/base/file.h"
#include "core/doc/edit.h"
#include "core/doc/yaml.h"
#include "fuzz.h"

static void use_kinds(Arena *arena, const Target *target)
{
    const Node *object = yaml_parse(arena, STR("{metadata: {name: a}, spec: {size: 1, note: b, items: [{a: 1}, c]}}"),
                                    DIALECT_KUBECTL, NULL);
    CrdSet crds = CRD_SET_EMPTY;
    FOR_EACH (kind, &target->kinds) {
        if (!kind->served || !str_is(kind->releases, "*"))
            continue;
        kind_fields(arena, target, kind);
        object = node_with(arena, object, STR("apiVersion"), node_new_string(arena, kind->api_version));
        object = node_with(arena, object, STR("kind"), node_new_string(arena, kind->gvk.kind));
        admission_review(arena, &(Admission){target, &crds}, &(AdmissionRequest){object});
    }
    crd_set_free(&crds);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    Buf text = {.arena = &arena};
    buf_add(&text, (Str){(const char *)data, size});
    buf_printf(&text, "checksum\n\t%08lx\n", crc32_z(0, data, size));

    Str path = str_format(&arena, "/tmp/muster-fuzz-%d" IMPORT_EXTENSION, (int)getpid());
    Error err;
    const Target *target = file_write(path.ptr, buf_str(&text), 0600, &err) ? target_open(&arena, path, &err) : NULL;
    unlink(path.ptr);
    if (target)
        use_kinds(&arena, target);
    return 0;
}
