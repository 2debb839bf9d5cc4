#include "api/builtin/builtin.h"

#include "api/kube/meta.h"

static NameGrammar name_grammar(const KindInfo *kind)
{
    if (str_is(kind->gvk.kind, "Namespace") || str_is(kind->gvk.kind, "StatefulSet"))
        return NAME_DNS_LABEL;
    if (str_is(kind->gvk.kind, "Service"))
        return NAME_DNS_1035_LABEL;
    bool is_path =
        str_is(kind->gvk.group, "rbac.authorization.k8s.io") || str_is(kind->gvk.kind, "PodDisruptionBudget");
    return is_path ? NAME_PATH_SEGMENT : NAME_DNS_SUBDOMAIN;
}

const Node *builtin_admit(Findings *findings, const Target *target, const KindInfo *kind, const Node *object,
                          const Node *old)
{
    (void)target, (void)old;
    Field root = field_root(object);
    check_object_meta(findings, FIELD(&root, "metadata"), (MetaRules){name_grammar(kind), kind->namespaced});
    return object;
}
