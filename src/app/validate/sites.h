// Checking SiteConfigs: each by itself and against those before it, and then all that it generates.
//
// The generated resources go to the hub, and the extra manifests to the new cluster, so each has its own validation. A
// manifest that many clusters share is judged once.
#pragma once

#include "app/validate/validation.h"
#include "render/site/check.h"

// The last release whose hub takes SiteConfigs.
#define SITE_HUB_TARGET "openshift-4.20"

// Set the first four; the registry needs an arena that lasts as long as the review. For one thread at a time.
typedef struct {
    const Validation *hub, *cluster;
    const SiteOptions *options;
    SiteRegistry registry;
    Map judged;  // the manifests so far, by path and text
} SiteReview;

// `render` is a new run, on a scratch arena.
void site_review_file(SiteReview *review, Render *render, Str path, ReportPart *part);
