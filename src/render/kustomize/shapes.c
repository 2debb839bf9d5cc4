#include "render/kustomize/shapes.h"

#include "render/kustomize/field_spec.h"

// clang-format off
const Shape metadata_shape[] = {
    {"name"}, {"namespace"}, {"labels", SHAPE_STRING_MAP}, {"annotations", SHAPE_STRING_MAP},
    {0},
};

static const Shape id_shape[] = {{"", SHAPE_INLINE, gvk_shape}, {"name"}, {"namespace"}, {0}};
const Shape target_shape[] = {{"", SHAPE_INLINE, id_shape}, {"labelSelector"}, {"annotationSelector"}, {0}};

const Shape patch_shape[] = {
    {"path"}, {"patch"}, {"target", SHAPE_RECORD, target_shape},
    {"options", SHAPE_RECORD, SHAPE_FIELDS({"allowNameChange", SHAPE_BOOL}, {"allowKindChange", SHAPE_BOOL})},
    {0},
};

const Shape value_targets_shape[] = {
    {"targets", SHAPE_RECORDS,
        SHAPE_FIELDS({"selector", SHAPE_RECORD, target_shape}, {"fieldPath"}, {"filePathPosition", SHAPE_INT})},
    {0},
};

const Shape image_shape[] = {{"name"}, {"newName"}, {"newTag"}, {"tagSuffix"}, {"digest"}, {0}};
const Shape replica_shape[] = {{"name"}, {"count", SHAPE_INT}, {0}};

static const Shape field_options[] = {{"delimiter"}, {"index", SHAPE_INT}, {"encoding"}, {"create", SHAPE_BOOL}, {0}};

const Shape replacement_shape[] = {
    {"path"}, {"sourceValue"},
    {"source", SHAPE_RECORD,
        SHAPE_FIELDS({"", SHAPE_INLINE, id_shape}, {"fieldPath"}, {"options", SHAPE_RECORD, field_options})},
    {"targets", SHAPE_RECORDS,
        SHAPE_FIELDS({"select", SHAPE_RECORD, target_shape}, {"reject", SHAPE_RECORDS, target_shape},
               {"fieldPaths", SHAPE_STRINGS}, {"options", SHAPE_RECORD, field_options})},
    {0},
};

static const Shape generator_options[] = {
    {"labels", SHAPE_STRING_MAP}, {"annotations", SHAPE_STRING_MAP},
    {"disableNameSuffixHash", SHAPE_BOOL}, {"immutable", SHAPE_BOOL},
    {0},
};

const Shape generator_shape[] = {
    {"name"}, {"namespace"}, {"behavior"}, {"options", SHAPE_RECORD, generator_options},
    {"literals", SHAPE_STRINGS}, {"files", SHAPE_STRINGS}, {"envs", SHAPE_STRINGS}, {"env"},
    {0},
};
const Shape secret_generator_shape[] = {{"", SHAPE_INLINE, generator_shape}, {"type"}, {0}};

const Shape chart_globals_shape[] = {{"chartHome"}, {"configHome"}, {0}};
const Shape chart_shape[] = {
    {"name"}, {"version"}, {"repo"}, {"releaseName"}, {"namespace"}, {"nameTemplate"}, {"kubeVersion"},
    {"valuesFile"}, {"additionalValuesFiles", SHAPE_STRINGS}, {"valuesInline", SHAPE_FREE_MAP}, {"valuesMerge"},
    {"apiVersions", SHAPE_STRINGS}, {"includeCRDs", SHAPE_BOOL}, {"skipHooks", SHAPE_BOOL}, {"skipTests", SHAPE_BOOL},
    {"debug", SHAPE_BOOL}, {"devel", SHAPE_BOOL},
    {0},
};
static const Shape old_chart_shape[] = {
    {"chartName"}, {"chartVersion"}, {"chartRepoUrl"}, {"chartHome"}, {"chartRepoName"}, {"helmBin"}, {"helmHome"},
    {"values"}, {"valuesLocal", SHAPE_FREE_MAP}, {"valuesMerge"}, {"releaseName"}, {"releaseNamespace"},
    {"extraArgs", SHAPE_STRINGS},
    {0},
};

const Shape kustomization_shape[] = {
    {"apiVersion"}, {"kind"}, {"metadata", SHAPE_RECORD, metadata_shape},
    {"resources", SHAPE_STRINGS}, {"bases", SHAPE_STRINGS}, {"components", SHAPE_STRINGS},
    {"namespace"}, {"namePrefix"}, {"nameSuffix"},
    {"patches", SHAPE_RECORDS, patch_shape},
    {"patchesJson6902", SHAPE_RECORDS, patch_shape},
    {"patchesStrategicMerge", SHAPE_STRINGS},
    {"commonLabels", SHAPE_STRING_MAP}, {"commonAnnotations", SHAPE_STRING_MAP},
    {"labels", SHAPE_RECORDS,
        SHAPE_FIELDS({"pairs", SHAPE_STRING_MAP}, {"includeSelectors", SHAPE_BOOL}, {"includeTemplates", SHAPE_BOOL},
               {"fields", SHAPE_RECORDS, field_spec_shape})},
    {"images", SHAPE_RECORDS, image_shape}, {"imageTags", SHAPE_RECORDS, image_shape},
    {"replicas", SHAPE_RECORDS, replica_shape},
    {"replacements", SHAPE_RECORDS, replacement_shape},
    {"vars", SHAPE_RECORDS,
        SHAPE_FIELDS({"name"}, {"objref", SHAPE_RECORD, SHAPE_FIELDS({"", SHAPE_INLINE, id_shape}, {"apiVersion"})},
               {"fieldref", SHAPE_RECORD, SHAPE_FIELDS({"fieldPath"})})},
    {"configMapGenerator", SHAPE_RECORDS, generator_shape},
    {"secretGenerator", SHAPE_RECORDS, secret_generator_shape},
    {"generatorOptions", SHAPE_RECORD, generator_options},
    {"helmGlobals", SHAPE_RECORD, chart_globals_shape},
    {"helmCharts", SHAPE_RECORDS, chart_shape},
    {"helmChartInflationGenerator", SHAPE_RECORDS, old_chart_shape},
    {"generators", SHAPE_STRINGS}, {"transformers", SHAPE_STRINGS}, {"validators", SHAPE_STRINGS},
    {"configurations", SHAPE_STRINGS}, {"crds", SHAPE_STRINGS}, {"openapi", SHAPE_STRING_MAP},
    {"buildMetadata", SHAPE_STRINGS},
    {"sortOptions", SHAPE_RECORD,
        SHAPE_FIELDS({"order"},
               {"legacySortOptions", SHAPE_RECORD, SHAPE_FIELDS({"orderFirst", SHAPE_STRINGS}, {"orderLast", SHAPE_STRINGS})})},
    {0},
};
// clang-format on
