// The input is a YAML map of a `schema`, an `object` and an `old` one. The schema is registered as a CRD's, and if it
// is accepted the object is checked as an update. A whole `crd` may be given instead of the schema.
#include "api/admission/admission.h"
#include "core/doc/edit.h"
#include "core/doc/yaml.h"
#include "fuzz.h"

static const char frame[] = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,"
                            " metadata: {name: widgets.example.com},"
                            " spec: {group: example.com, scope: Cluster, names: {plural: widgets, kind: Widget},"
                            "        versions: [{name: v1, served: true, storage: true}]}}";

static const Node *as_widget(Arena *arena, const Node *object)
{
    object = node_with(arena, object, STR("apiVersion"), node_new_string(arena, STR("example.com/v1")));
    return node_with(arena, object, STR("kind"), node_new_string(arena, STR("Widget")));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Arena lasting;
    static const Target *target;
    Error err;
    if (!target)
        target = target_open(&lasting, STR(TARGET_DEFAULT), &err);
    AUTO_ARENA Arena arena = {0};
    const Node *input = yaml_parse(&arena, (Str){(const char *)data, size}, DIALECT_KUBECTL, &err);
    const Node *crd = yaml_parse(&arena, str_from(frame), DIALECT_KUBECTL, &err),
               *versions = node_at(crd, "spec.versions");
    const Node *version =
        node_with_at(&arena, node_item(versions, 0), "schema.openAPIV3Schema", node_at(input, "schema"));
    crd = node_with_at(&arena, crd, "spec.versions", node_with_item(&arena, versions, 0, version));
    crd = node_at(input, "crd") ? node_at(input, "crd") : crd;

    CrdSet crds = CRD_SET_EMPTY;
    crd_set_add(&crds, crd);
    Admission admission = {target, &crds, FIELD_VALIDATION_WARN, .rule_watch.explains = true};
    const Node *old = node_at(input, "old");
    admission_review(
        &arena, &admission,
        &(AdmissionRequest){as_widget(&arena, node_at(input, "object")), old ? as_widget(&arena, old) : NULL});
    crd_set_free(&crds);
    return 0;
}
