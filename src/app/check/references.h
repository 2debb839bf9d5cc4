// Faults that lie between objects: one that is defined twice, and a binding, a set or an Application that names what
// does not exist.
#pragma once

#include "app/check/deployments.h"

// Once built, threads may share it.
typedef struct {
    Map defined;       // "Kind name" of every policy, set and placement
    Map duplicates;    // the earlier definition, by the address of a manifest that repeats it under one Argo CD path
    Map missing;       // by the address of an Application, a NodeList of its paths that do not exist
    Map made_kinds;    // that policies may create
    bool is_complete;  // Nothing that is unrendered may hold more, so what is not defined is really missing.
} References;

References references_index(Arena *arena, const Deployments *deployments);

void references_check(const References *references, const Node *object, Findings *findings);

void report_defined_twice(Findings *findings, const Node *object, Position first);
