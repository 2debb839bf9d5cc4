// Migrating a SiteConfig to ClusterInstances, with the files that upstream's siteconfig-converter writes.
#pragma once

#include "render/site/output.h"

#define SITE_CONVERTED_MANIFESTS "extra-manifests"

typedef struct {
    StrList cluster_templates, node_templates;  // each NAMESPACE/NAME; empty for the assisted installer's
    StrList config_maps, suppressed_kinds;
    bool warnings_as_comments, keep_comments;
    Str builtin_folder;
    Str out_folder;  // manifests that are there already are listed too
    Str time;        // for the annotation that says where a ClusterInstance came from
} ConvertOptions;

// Whatever cannot be carried over is among the run's warnings.
bool site_convert(Render *render, const Source *source, const ConvertOptions *options, OutputFileList *files);
