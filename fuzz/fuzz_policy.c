// The first document is a ConfigurationPolicy, and the others are its cluster. It is checked, enforced and checked
// again.
#include "fuzz.h"

#include "api/admission/store.h"
#include "api/kube/selector_query.h"
#include "app/policy/check.h"
#include "core/doc/encoding.h"
#include "core/doc/stream.h"
#include "fleet/policy/status.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    Str text = encoding_to_utf8(&arena, (Str){(const char *)data, size});
    Error err;
    const Node *selector = selector_from_query(&arena, text, &err);
    if (selector && !selector_from_query(&arena, selector_to_query(&arena, selector), &err))
        abort();

    Store *store = store_new(&arena, (StoreOptions){.guesses_kinds = true});
    store_add_resource(store, &resource_namespaces);
    Stream stream = {.source = source_new(&arena, STR(""), text)};
    const Node *policy = NULL;
    for (Document document; stream_next(&arena, &stream, &document, &err) == READ_DOCUMENT;) {
        if (!policy)
            policy = document.root;
        else if (!store_add(store, document.root, &err))
            return 0;
    }
    if (!policy)
        return 0;

    // The agent evaluates whatever its server lets through, so the shape is not checked first.
    const Target *target = target_open(&arena, STR(TARGET_DEFAULT), &err);
    policy_check(&arena, store_cluster(store), target, &(FoundPolicy){policy_respelt(&arena, policy)});
    for (int round = 0; round < 2; round++) {
        Evaluation evaluation =
            policy_evaluate(&arena, store_cluster(store), policy, (EvaluateOptions){.enforce = true});
        policy_status(&arena, &evaluation, 0, true);
    }
    return 0;
}
