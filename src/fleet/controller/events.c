#include "fleet/controller/events.h"

#include <inttypes.h>

#include "api/kube/object.h"
#include "api/kube/timestamp.h"
#include "fleet/controller/log.h"

enum { LONGEST_NAME_STEM = 253 - 17 };

Str event_name(Arena *arena, Str about, int64_t time)
{
    Str stem = str_trim_right(str_slice(about, 0, MIN(about.len, (size_t)LONGEST_NAME_STEM)), ".-");
    return str_format(arena, "%.*s.%" PRIx64, STR_ARG(stem), (uint64_t)time);
}

static const Node *reference_to(Arena *arena, const Node *object, Str namespace)
{
    if (!object)
        return NULL;
    const Node *identity = node_member(object, STR("metadata")) ? node_get(object, STR("metadata")) : object;
    return MAP_OF(arena, {"apiVersion", .text = object_api_version(object)}, {"kind", .text = object_kind(object)},
                  {"namespace", .text = namespace}, {"name", node_get(identity, STR("name"))},
                  {"uid", node_get(identity, STR("uid"))});
}

void event_record(Arena *arena, Cluster *cluster, Event event)
{
    Str namespace = event.namespace.len ? event.namespace : object_namespace(event.about);
    int64_t time = event.time ? event.time : timestamp_now();
    Str stamp = timestamp_in_seconds(arena, time);
    const Node *about = reference_to(arena, event.about, namespace);
    const Node *metadata = MAP_OF(arena, {"name", .text = event_name(arena, node_string_at(about, "name"), time)},
                                  {"namespace", .text = namespace});
    const Node *object =
        MAP_OF(arena, {"apiVersion", .text = STR("v1")}, {"kind", .text = STR("Event")}, {"metadata", metadata},
               {"involvedObject", about}, {"related", reference_to(arena, event.related, namespace)},
               {"type", .text = event.warning ? STR("Warning") : STR("Normal")}, {"reason", .text = event.reason},
               {"message", .text = event.message}, {"action", .text = event.action}, {"count", node_new_int(arena, 1)},
               {"firstTimestamp", .text = stamp}, {"lastTimestamp", .text = stamp},
               {"source", MAP_OF(arena, {"component", .text = event.component})},
               {"reportingComponent", .text = event.component});
    Error err;
    ClusterAnswer answer =
        cluster_write(arena, cluster, (ClusterWrite){WRITE_CREATE, &resource_events, object}, NULL, &err);
    if (answer != CLUSTER_OK && answer != CLUSTER_EXISTS)
        LOG(LOG_WARNING, "cannot record an Event", {"reason", .text = event.reason},
            {"error", .text = error_text(&err)});
}
