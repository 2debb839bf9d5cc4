// A target: one release, and the kinds that it serves by default.
//
// Opening one reads only its table of kinds. A kind's schema is built when an object of that kind is first met. A
// target may be shared between threads.
#pragma once

#include <stdatomic.h>

#include "api/kube/gvk.h"
#include "api/schema/schema.h"

// The release that muster's rules are compared with.
#define TARGET_DEFAULT "kubernetes-1.34"

typedef struct KindInfo {
    Str api_version;
    Gvk gvk;
    Str plural;
    bool namespaced;
    bool served;              // by this target; the table also knows the kinds of other releases
    Str releases;             // that serve it by default, as ranges (see frames.h); empty if none does
    int deprecated, removed;  // the first Kubernetes releases in which it is, or 0
    Str replacement;          // "apps/v1 Deployment", or empty; it may itself be gone
    Str type_name;

    struct KindInfo *namesake;  // the next kind of the same name
    _Atomic(const Schema *) schema;
} KindInfo;

typedef struct {
    Str name;        // "kubernetes-1.34"
    int kubernetes;  // RELEASE(1, 34)
    VEC(KindInfo) kinds;
    struct TargetState *state;
} Target;

// Takes "kubernetes-1.34", "1.34" or "v1.34.3". The target lives as long as the arena.
const Target *target_open(Arena *arena, Str name, Error *err);

// NULL unless the target serves it.
const KindInfo *target_find_kind(const Target *target, Str api_version, Str kind);

// The first kind of this name in any group and version, served or not; follow `namesake` for the others.
const KindInfo *target_kinds_named(const Target *target, Str kind);

const Schema *target_kind_schema(const Target *target, const KindInfo *kind);

// A type of Kubernetes' own, such as "meta.v1.ObjectMeta". It takes a lock, so keep the answer.
const Schema *target_type_schema(const Target *target, Str type_name);

// Whether the group is the release's own, so that a kind that it does not serve there cannot be a custom one.
bool target_owns_group(const Target *target, Str group);
