// The documents are objects of built-in kinds. Each is checked as a create, and as an update of the one before it.
#include "api/admission/admission.h"
#include "core/doc/encoding.h"
#include "core/doc/stream.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Arena lasting;
    static const Target *target;
    Error err;
    if (!target)
        target = target_open(&lasting, STR(TARGET_DEFAULT), &err);
    AUTO_ARENA Arena arena = {0};
    Stream stream = {.source = source_new(&arena, STR(""), encoding_to_utf8(&arena, (Str){(const char *)data, size}))};
    Admission admission = {target, .field_validation = FIELD_VALIDATION_WARN};
    const Node *old = NULL;
    for (Document document; stream_next(&arena, &stream, &document, &err) == READ_DOCUMENT; old = document.root) {
        if (!node_is(document.root, NODE_MAP))
            break;
        admission_review(&arena, &admission, &(AdmissionRequest){document.root});
        if (old)
            admission_review(&arena, &admission, &(AdmissionRequest){document.root, old});
    }
    return 0;
}
