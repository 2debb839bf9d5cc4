#include "render/site/standard.h"

#include "core/doc/edit.h"
#include "render/site/model.h"

// A key of the map at `parent`. Its value is a field if it starts with a dot, and else "true", "false" or a string.
typedef struct SiteSetting {
    const char *parent, *key, *value;
} SiteSetting;

#define CLUSTER ".Cluster.ClusterName"
#define ANNOTATIONS "metadata.annotations"
#define LABELS "metadata.labels"

// clang-format off
#define NAMED(name) {"metadata", "name", name}, {"metadata", "namespace", CLUSTER}

static const SiteSetting namespace_settings[] = {
    {"metadata", "name", CLUSTER},
    {LABELS,     "name", CLUSTER},
    {0},
};

static const SiteSetting cluster_install[] = {
    NAMED(CLUSTER),
    {ANNOTATIONS, "agent-install.openshift.io/install-config-overrides", ".Cluster.NetworkType"},
    {"spec", "holdInstallation",       ".Cluster.HoldInstallation"},
    {"spec", "apiVIP",                 ".Cluster.ApiVIP"},
    {"spec", "apiVIPs",                ".Cluster.ApiVIPs"},
    {"spec", "ingressVIP",             ".Cluster.IngressVIP"},
    {"spec", "ingressVIPs",            ".Cluster.IngressVIPs"},
    {"spec", "proxy",                  ".Cluster.Proxy"},
    {"spec", "sshPublicKey",           ".Site.SshPublicKey"},
    {"spec", "manifestsConfigMapRefs", ".Cluster.ManifestsConfigMapRefs"},
    {"spec.clusterDeploymentRef",  "name",               CLUSTER},
    {"spec.imageSetRef",           "name",               ".Cluster.ClusterImageSetNameRef"},
    {"spec.networking",            "clusterNetwork",     ".Cluster.ClusterNetwork"},
    {"spec.networking",            "machineNetwork",     ".Cluster.MachineNetwork"},
    {"spec.networking",            "serviceNetwork",     ".Cluster.ServiceNetwork"},
    {"spec.provisionRequirements", "controlPlaneAgents", ".Cluster.NumMasters"},
    {"spec.provisionRequirements", "workerAgents",       ".Cluster.NumWorkers"},
    {0},
};

static const SiteSetting deployment[] = {
    NAMED(CLUSTER),
    {"spec",                   "baseDomain",  ".Site.BaseDomain"},
    {"spec",                   "clusterName", CLUSTER},
    {"spec.pullSecretRef",     "name",        ".Site.PullSecretRef.Name"},
    {"spec.clusterInstallRef", "group",       "extensions.hive.openshift.io"},
    {"spec.clusterInstallRef", "version",     "v1beta1"},
    {"spec.clusterInstallRef", "kind",        "AgentClusterInstall"},
    {"spec.clusterInstallRef", "name",        CLUSTER},
    {"spec.platform.agentBareMetal.agentSelector.matchLabels", "cluster-name", CLUSTER},
    {0},
};

static const SiteSetting node_network[] = {
    NAMED(".Node.HostName"),
    {LABELS, "nmstate-label", CLUSTER},
    {"spec", "config",        ".Node.NodeNetwork.Config"},
    {"spec", "interfaces",    ".Node.NodeNetwork.Interfaces"},
    {0},
};

static const SiteSetting infra_env[] = {
    NAMED(CLUSTER),
    {"spec",               "sshAuthorizedKey",       ".Site.SshPublicKey"},
    {"spec",               "proxy",                  ".Cluster.Proxy"},
    {"spec",               "ignitionConfigOverride", ".Cluster.IgnitionConfigOverride"},
    {"spec",               "additionalNTPSources",   ".Cluster.AdditionalNTPSources"},
    {"spec.clusterRef",    "name",                   CLUSTER},
    {"spec.clusterRef",    "namespace",              CLUSTER},
    {"spec.pullSecretRef", "name",                   ".Site.PullSecretRef.Name"},
    {"spec.nmStateConfigLabelSelector.matchLabels", "nmstate-label", CLUSTER},
    {0},
};

static const SiteSetting host[] = {
    NAMED(".Node.HostName"),
    {LABELS,      "infraenvs.agent-install.openshift.io",                      CLUSTER},
    {ANNOTATIONS, "bmac.agent-install.openshift.io/hostname",                  ".Node.HostName"},
    {ANNOTATIONS, "bmac.agent-install.openshift.io/role",                      ".Node.Role"},
    {ANNOTATIONS, "bmac.agent-install.openshift.io/installer-args",            ".Node.InstallerArgs"},
    {ANNOTATIONS, "bmac.agent-install.openshift.io/ignition-config-overrides", ".Node.IgnitionConfigOverride"},
    {ANNOTATIONS, SITE_INSPECT,                                                ".Node.IronicInspect"},
    {ANNOTATIONS, SITE_NODE_LABEL,                                             ".Node.NodeLabels"},
    {"spec",     "online",                         "true"},
    {"spec",     "bootMode",                       ".Node.BootMode"},
    {"spec",     "bootMACAddress",                 ".Node.BootMACAddress"},
    {"spec",     "automatedCleaningMode",          ".Node.AutomatedCleaningMode"},
    {"spec",     "rootDeviceHints",                ".Node.RootDeviceHints"},
    {"spec",     "userData",                       ".Node.UserData"},
    {"spec.bmc", "address",                        ".Node.BmcAddress"},
    {"spec.bmc", "credentialsName",                ".Node.BmcCredentialsName.Name"},
    {"spec.bmc", "disableCertificateVerification", "true"},
    {0},
};

static const SiteSetting firmware[] = {NAMED(".Node.HostName"), {0}};
static const SiteSetting manifests[] = {NAMED(CLUSTER), {0}};

static const SiteSetting site_data[] = {
    {"metadata", "name",      ".Cluster.SiteConfigMap.Name"},
    {"metadata", "namespace", ".Cluster.SiteConfigMap.Namespace"},
    {"",         "data",      ".Cluster.SiteConfigMap.Data"},
    {0},
};

static const SiteSetting managed_cluster[] = {
    {"metadata", "name",             CLUSTER},
    {"metadata", "labels",           ".Cluster.ClusterLabels"},
    {"spec",     "hubAcceptsClient", "true"},
    {0},
};

static const SiteSetting addons[] = {
    NAMED(CLUSTER),
    {"spec",                      "clusterName",      CLUSTER},
    {"spec",                      "clusterNamespace", CLUSTER},
    {"spec.policyController",     "enabled",          "true"},
    {"spec.applicationManager",   "enabled",          "false"},
    {"spec.certPolicyController", "enabled",          "false"},
    {"spec.iamPolicyController",  "enabled",          "false"},
    {"spec.searchCollector",      "enabled",          "false"},
    {0},
};

const StandardResource site_standard_resources[RESOURCE_COUNT] = {
    {"Namespace",             "v1",                                    "0", false, namespace_settings},
    {"AgentClusterInstall",   "extensions.hive.openshift.io/v1beta1",  "1", false, cluster_install},
    {"ClusterDeployment",     "hive.openshift.io/v1",                  "1", false, deployment},
    {"NMStateConfig",         "agent-install.openshift.io/v1beta1",    "1", true,  node_network},
    {"InfraEnv",              "agent-install.openshift.io/v1beta1",    "1", false, infra_env},
    {"BareMetalHost",         "metal3.io/v1alpha1",                    "3", true,  host},
    {"HostFirmwareSettings",  "metal3.io/v1alpha1",                    "1", true,  firmware},
    {"ConfigMap",             "v1",                                    "1", false, manifests},
    {"ConfigMap",             "v1",                                    "2", false, site_data},
    {"ManagedCluster",        "cluster.open-cluster-management.io/v1", "2", false, managed_cluster},
    {"KlusterletAddonConfig", "agent.open-cluster-management.io/v1",   "2", false, addons},
};
// clang-format on

bool site_scope_find(Arena *arena, const SiteScope *scope, Str name, const Node **value)
{
    const struct {
        Str prefix;
        const SiteType *type;
        const Node *record;
    } scopes[] = {
        {STR(".Cluster."), &site_cluster_type, scope->cluster},
        {STR(".Node."), &site_node_type, scope->node},
        {STR(".Site."), &site_spec_type, scope->site},
    };
    for (size_t i = 0; i < COUNT_OF(scopes); i++)
        if (str_has_prefix(name, scopes[i].prefix)) {
            *value = site_value_find(arena, scopes[i].type, scopes[i].record, str_skip(name, scopes[i].prefix.len));
            return true;
        }
    return false;
}

static const Node *setting_value(Arena *arena, const SiteScope *scope, Str text)
{
    const Node *value;
    if (site_scope_find(arena, scope, text, &value))
        return value;
    if (str_is(text, "true") || str_is(text, "false"))
        return node_new_bool(arena, str_is(text, "true"));
    return node_new_string(arena, text);
}

// The maps on the way are made even if the value is NULL, and take the place of the map above them.
static const Node *with_setting(Arena *arena, const Node *map, Str parent, Str key, const Node *value)
{
    Str step;
    if (!str_next(&parent, '.', &step))
        return node_with(arena, map, key, value);
    const Node *inner = node_get(map, step);
    if (!inner)
        inner = node_place(node_new_map(arena, NULL, 0), map);
    return node_with(arena, map, step, with_setting(arena, inner, parent, key, value));
}

const Node *site_standard_resource(Arena *arena, SiteResourceId id, const SiteScope *scope)
{
    const StandardResource *standard = &site_standard_resources[id];
    const Node *owner = scope->node ? scope->node : scope->cluster;
    MemberList type = {0};
    members_add(arena, &type, STR("apiVersion"),
                node_place(node_new_string(arena, str_from(standard->api_version)), owner));
    members_add(arena, &type, STR("kind"), node_place(node_new_string(arena, str_from(standard->kind)), owner));
    const Node *object = node_place(node_new_map(arena, type.items, type.len), owner);
    object =
        with_setting(arena, object, STR(ANNOTATIONS), STR(SITE_WAVE), node_new_string(arena, str_from(standard->wave)));
    for (const SiteSetting *setting = standard->settings; setting->key; setting++)
        object = with_setting(arena, object, str_from(setting->parent), str_from(setting->key),
                              setting_value(arena, scope, str_from(setting->value)));
    return object;
}
