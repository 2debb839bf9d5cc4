// Judging one deployment, with the doubt that a repository deserves: a false finding costs more than a missed one.
//
// Admission does the judging. Its verdict is then tempered: what rests on a placeholder or on a partial object is not a
// finding, and a chart that only wants values is not broken.
#pragma once

#include "app/check/references.h"
#include "app/validate/validation.h"

typedef VEC(Result) Results;

// Shared by all threads.
typedef struct {
    const Validation *validation;  // its targets, and the repository's CRDs
    const Validation *site_hub;    // for what SiteConfigs generate
    const Deployments *deployments;
    References references;
    const Deployments *earlier;      // the same repository at another revision, or NULL
    Map moves;                       // see moves.h
    atomic_bool *borrows_openshift;  // NULL if the target was set; else, whether a chart has needed OpenShift's kinds
} Reviewer;

// The results hold copies of all that they need, the lines of their excerpts too.
Results review_deployment(Arena *arena, const Reviewer *reviewer, const Deployment *deployment);
