#include "api/admission/custom.h"

#include "api/kube/meta.h"
#include "core/doc/edit.h"

static const Node *served_version(const Node *crd, Str name)
{
    FOR_ITEMS (version, node_at(crd, "spec.versions"))
        if (str_eq(node_string_at(version, "name"), name) && node_bool(node_at(version, "served")))
            return version;
    return NULL;
}

static bool accepts_anything(const Node *schema)
{
    return node_member_count(schema) == 2 && node_bool(node_at(schema, "x-kubernetes-preserve-unknown-fields"));
}

void custom_review(const Admission *admission, const Node *crd, Gvk gvk, Verdict *verdict)
{
    Findings *findings = &verdict->findings;
    const Node *version = served_version(crd, gvk.version);
    if (!version) {
        refuse_unserved_kind(findings, verdict->object, false)->hint =
            STR("its CustomResourceDefinition does not serve this version");
        return;
    }
    Field root = field_root(verdict->object);
    const Schema *meta_schema = target_type_schema(admission->target, STR("meta.v1.ObjectMeta"));
    const Node *metadata = schema_decode(findings, meta_schema, FIELD(&root, "metadata"), admission->field_validation);
    if (findings->causes.len)
        return;
    root.node = verdict->object = node_with(findings->arena, verdict->object, STR("metadata"), metadata);
    bool namespaced = str_is(node_string_at(crd, "spec.scope"), "Namespaced");
    check_object_meta(findings, FIELD(&root, "metadata"), (MetaRules){NAME_DNS_SUBDOMAIN, namespaced});
    if (!accepts_anything(node_at(version, "schema.openAPIV3Schema")))
        verdict->skip_reason = STR("only the metadata was checked, not the schema");
}
