#include "render/site/model.h"

#include "core/doc/edit.h"

// clang-format off
#define ROW(key, name, ...) {STR_INIT(key), STR_INIT(name), __VA_ARGS__}
#define RECORD(name, ...) {SITE_RECORD, "siteConfig." name, NULL, (const SiteField[]){__VA_ARGS__, {.type = NULL}}}
#define LIST_OF(element) &(const SiteType){SITE_LIST, "a list", &(element)}

static const SiteType string = {SITE_STRING, "string"};
static const SiteType integer = {SITE_INT, "int"};
static const SiteType boolean = {SITE_BOOL, "bool"};
static const SiteType strings = {SITE_LIST, "[]string", &string};
static const SiteType free_map = {SITE_FREE_MAP, "map[string]interface {}"};
const SiteType site_cpu_mode_type = {SITE_STRING, "string"};
const SiteType site_string_map_type = {SITE_MAP, "map[string]string", &string};
static const SiteType string_maps = {SITE_MAP, "map[string]map[string]string", &site_string_map_type};

static const SiteType name_reference = RECORD("PullSecretRef",
    ROW("name", "Name", &string));

static const SiteType bios_reference = RECORD("BiosConfigRef",
    ROW("filePath", "FilePath", &string));

static const SiteType cr_annotations = RECORD("CrAnnotations",
    ROW("add", "Add", &string_maps));

static const SiteType machine_network = RECORD("MachineNetwork",
    ROW("cidr", "Cidr", &string));

static const SiteType cluster_network = RECORD("ClusterNetwork",
    ROW("cidr", "Cidr", &string),
    ROW("hostPrefix", "HostPrefix", &integer));

static const SiteType proxy = RECORD("Proxy",
    ROW("httpProxy", "HttpProxy", &string, FIELD_OMIT_EMPTY),
    ROW("httpsProxy", "HttpsProxy", &string, FIELD_OMIT_EMPTY),
    ROW("noProxy", "NoProxy", &string, FIELD_OMIT_EMPTY));

static const SiteType tang = RECORD("TangConfig",
    ROW("url", "URL", &string),
    ROW("thumbprint", "Thumbprint", &string));

static const SiteType tpm2 = RECORD("TPM2Config",
    ROW("pcrList", "PCRList", &string));

static const SiteType disk_encryption = RECORD("DiskEncryption",
    ROW("type", "Type", &string, .default_text = "none"),
    ROW("tang", "Tang", LIST_OF(tang)),
    ROW("tpm2", "Tpm2", &tpm2));

static const SiteType filter = RECORD("Filter",
    ROW("inclusionDefault", "InclusionDefault", &string, FIELD_POINTER),
    ROW("exclude", "Exclude", &strings),
    ROW("include", "Include", &strings));

static const SiteType extra_manifests = RECORD("ExtraManifests",
    ROW("searchPaths", "SearchPaths", &strings, FIELD_POINTER),
    ROW("filter", "Filter", &filter, FIELD_POINTER));

static const SiteType site_config_map = RECORD("SiteConfigMap",
    ROW("name", "Name", &string),
    ROW("namespace", "Namespace", &string, .default_text = "ztp-site"),
    ROW("data", "Data", &site_string_map_type));

static const SiteType interface = RECORD("Interfaces",
    ROW("name", "Name", &string),
    ROW("macAddress", "MacAddress", &string));

static const SiteType node_network = RECORD("NodeNetwork",
    ROW("config", "Config", &free_map),
    ROW("interfaces", "Interfaces", LIST_OF(interface)));

const SiteType site_partition_type = RECORD("Partitions",
    ROW("mount_point", "MountPoint", &string),
    ROW("size", "Size", &integer),
    ROW("start", "Start", &integer),
    ROW("file_system_format", "FileSystemFormat", &string),
    ROW("mountFileName", "MountFileName", &string, FIELD_DERIVED | FIELD_UNPRINTED),
    ROW("label", "Label", &string, FIELD_DERIVED | FIELD_UNPRINTED),
    ROW("encryption", "Encryption", &boolean, FIELD_DERIVED | FIELD_UNPRINTED));

static const SiteType disk = RECORD("DiskPartition",
    ROW("device", "Device", &string),
    ROW("partitions", "Partitions", LIST_OF(site_partition_type)));

const SiteType site_node_type = RECORD("Nodes",
    ROW("bmcAddress", "BmcAddress", &string),
    ROW("bootMACAddress", "BootMACAddress", &string),
    ROW("automatedCleaningMode", "AutomatedCleaningMode", &string, .default_text = "disabled"),
    ROW("rootDeviceHints", "RootDeviceHints", &free_map),
    ROW("cpuset", "Cpuset", &string),
    ROW("nodeNetwork", "NodeNetwork", &node_network),
    ROW("nodeLabels", "NodeLabels", &site_string_map_type),
    ROW("hostName", "HostName", &string),
    ROW("bmcCredentialsName", "BmcCredentialsName", &name_reference),
    ROW("bootMode", "BootMode", &string, .default_text = "UEFI"),
    ROW("userData", "UserData", &free_map),
    ROW("installerArgs", "InstallerArgs", &string),
    ROW("ignitionConfigOverride", "IgnitionConfigOverride", &string),
    ROW("role", "Role", &string, .default_text = "master"),
    ROW("crTemplates", "CrTemplates", &site_string_map_type),
    ROW("crAnnotations", "CrAnnotations", &cr_annotations),
    ROW("crSuppression", "CrSuppression", &strings),
    ROW("biosConfigRef", "BiosConfigRef", &bios_reference),
    ROW("diskPartition", "DiskPartition", LIST_OF(disk)),
    ROW("ironicInspect", "IronicInspect", &string, .default_text = "enabled"));

const SiteType site_cluster_type = RECORD("Clusters",
    ROW("apiVIP", "ApiVIP", &string),
    ROW("ingressVIP", "IngressVIP", &string),
    ROW("apiVIPs", "ApiVIPs", &strings),
    ROW("ingressVIPs", "IngressVIPs", &strings),
    ROW("clusterName", "ClusterName", &string),
    ROW("holdInstallation", "HoldInstallation", &boolean),
    ROW("additionalNTPSources", "AdditionalNTPSources", &strings),
    ROW("nodes", "Nodes", LIST_OF(site_node_type)),
    ROW("machineNetwork", "MachineNetwork", LIST_OF(machine_network)),
    ROW("serviceNetwork", "ServiceNetwork", &strings),
    ROW("clusterLabels", "ClusterLabels", &site_string_map_type),
    ROW("networkType", "NetworkType", &string, .default_text = "OVNKubernetes"),
    ROW("installConfigOverrides", "InstallConfigOverrides", &string, FIELD_OMIT_EMPTY),
    ROW("clusterNetwork", "ClusterNetwork", LIST_OF(cluster_network)),
    ROW("ignitionConfigOverride", "IgnitionConfigOverride", &string),
    ROW("diskEncryption", "DiskEncryption", &disk_encryption),
    ROW("proxy", "Proxy", &proxy, FIELD_OMIT_EMPTY),
    ROW("extraManifestPath", "ExtraManifestPath", &string),
    ROW("clusterImageSetNameRef", "ClusterImageSetNameRef", &string, FIELD_OMIT_EMPTY),
    ROW("biosConfigRef", "BiosConfigRef", &bios_reference),
    ROW("extraManifests", "ExtraManifests", &extra_manifests),
    ROW("cpuPartitioningMode", "CPUPartitioning", &site_cpu_mode_type),
    ROW("siteConfigMap", "SiteConfigMap", &site_config_map),
    ROW("extramanifestonly", "ExtraManifestOnly", &boolean),
    ROW("nummasters", "NumMasters", &integer, FIELD_DERIVED),
    ROW("numworkers", "NumWorkers", &integer, FIELD_DERIVED),
    ROW("clustertype", "ClusterType", &string, FIELD_DERIVED),
    ROW("crTemplates", "CrTemplates", &site_string_map_type),
    ROW("crAnnotations", "CrAnnotations", &cr_annotations),
    ROW("crSuppression", "CrSuppression", &strings),
    ROW("manifestsconfigmaprefs", "ManifestsConfigMapRefs", LIST_OF(name_reference), FIELD_DERIVED),
    ROW("mergeDefaultMachineConfigs", "MergeDefaultMachineConfigs", &boolean),
    ROW("platformType", "", &string, FIELD_CONVERTER),
    ROW("cpuArchitecture", "", &string, FIELD_CONVERTER),
    ROW("extraManifestOnly", "", &boolean, FIELD_CONVERTER),
    ROW("manifestsConfigMapRefs", "", LIST_OF(name_reference), FIELD_CONVERTER));

const SiteType site_spec_type = RECORD("Spec",
    ROW("pullSecretRef", "PullSecretRef", &name_reference),
    ROW("clusterImageSetNameRef", "ClusterImageSetNameRef", &string),
    ROW("sshPublicKey", "SshPublicKey", &string),
    ROW("sshPrivateKeySecretRef", "SshPrivateKeySecretRef", &name_reference),
    ROW("clusters", "Clusters", LIST_OF(site_cluster_type)),
    ROW("baseDomain", "BaseDomain", &string),
    ROW("crTemplates", "CrTemplates", &site_string_map_type),
    ROW("crAnnotations", "CrAnnotations", &cr_annotations),
    ROW("biosConfigRef", "BiosConfigRef", &bios_reference));

static const SiteType metadata = RECORD("Metadata",
    ROW("name", "Name", &string),
    ROW("namespace", "Namespace", &string),
    ROW("labels", "Labels", &site_string_map_type));

const SiteType site_config_type = RECORD("SiteConfig",
    ROW("apiVersion", "ApiVersion", &string),
    ROW("kind", "Kind", &string),
    ROW("metadata", "Metadata", &metadata),
    ROW("spec", "Spec", &site_spec_type));
// clang-format on

const SiteField *site_field_by_key(const SiteType *record, Str key)
{
    FOR_FIELDS(field, record)
    if (str_eq(field->key, key))
        return field;
    return NULL;
}

static const SiteField *field_by_name(const SiteType *record, Str name)
{
    FOR_FIELDS(field, record)
    if (str_eq(field->name, name) && !(field->flags & FIELD_CONVERTER))
        return field;
    return NULL;
}

static bool is_zero(const SiteField *field, const Node *value)
{
    if (!value || field->flags & FIELD_POINTER)
        return !value;
    switch (field->type->kind) {
    case SITE_STRING:
        return value->len == 0;
    case SITE_INT:
        return value->integer == 0;
    case SITE_BOOL:
        return !value->boolean;
    case SITE_RECORD:
        FOR_FIELDS(inner, field->type)
        if (!is_zero(inner, node_get(value, inner->key)))
            return false;
        return true;
    default:
        return false;
    }
}

static const Node *export_record(Arena *arena, const SiteType *type, const Node *value)
{
    MemberList members = {0};
    FOR_FIELDS(field, type)
    {
        const Node *given = node_get(value, field->key);
        if (field->flags & (FIELD_UNPRINTED | FIELD_CONVERTER))
            continue;
        if (field->flags & FIELD_OMIT_EMPTY && is_zero(field, given))
            continue;
        bool is_nil = field->flags & FIELD_POINTER && !given;
        members_add(arena, &members, field->key,
                    is_nil ? node_new_null(arena) : site_value_export(arena, field->type, given));
    }
    Node *record = node_place(node_new_map(arena, members.items, members.len), value);
    record->flags |= NODE_RECORD;
    return record;
}

const Node *site_value_export(Arena *arena, const SiteType *type, const Node *value)
{
    switch (type->kind) {
    case SITE_STRING:
        return value ? value : node_new_string(arena, STR(""));
    case SITE_INT:
        return value ? value : node_new_int(arena, 0);
    case SITE_BOOL:
        return value ? value : node_new_bool(arena, false);
    case SITE_MAP:
    case SITE_FREE_MAP:
        return value ? value : node_new_map(arena, NULL, 0);
    case SITE_RECORD:
        return export_record(arena, type, value);
    case SITE_LIST:
        break;
    }
    NodeList items = {0};
    FOR_ITEMS (item, value)
        VEC_PUSH(arena, &items, site_value_export(arena, type->element, item));
    return node_with_items(arena, value, items.items, items.len);
}

const Node *site_value_find(Arena *arena, const SiteType *type, const Node *value, Str names)
{
    Str name, rest;
    bool deeper = str_cut(names, '.', &name, &rest);
    const SiteField *field = field_by_name(type, name);
    if (!field)
        return NULL;
    value = node_get(value, field->key);
    if (deeper)
        return site_value_find(arena, field->type, value, rest);
    return is_zero(field, value) ? NULL : site_value_export(arena, field->type, value);
}
