// kubeconform's -schema-location: JSON Schemas in local files, found through a template over an object's kind.
// Threads may share a set.
#pragma once

#include <pthread.h>

#include "api/jsonschema/jsonschema.h"
#include "api/kube/findings.h"
#include "core/base/map.h"

typedef struct {
    Str kubernetes_version;  // "master" or "v1.34.3"
    bool strict;

    StrList remote;  // the locations that are URLs, which are never fetched
    struct TmplSet *templates;
    StrList names;  // of those, in order
    pthread_mutex_t lock;
    Arena arena;
    Map by_kind;
} SchemaLocations;

// Set the first two fields before. `given` may have "default", which is the bundled catalog and so adds nothing here.
MUST_USE bool schema_locations_open(SchemaLocations *locations, const StrList *given, Error *err);
void schema_locations_free(SchemaLocations *locations);

typedef enum { SCHEMA_FILE_NONE, SCHEMA_FILE_APPLIED, SCHEMA_FILE_BROKEN } SchemaFileOutcome;

// Checks the object against the first location that has a file for its kind. A broken file is a cause too.
SchemaFileOutcome schema_locations_check(SchemaLocations *locations, const Node *object, Findings *findings);
