#include "fleet/controller/cache.h"

#include "api/kube/object.h"
#include "api/kube/selector_query.h"
#include "core/base/clock.h"
#include "core/base/thread.h"
#include "core/doc/edit.h"
#include "fleet/controller/table.h"

enum {
    NAMES_BEFORE_WIDENING = 32,      // mirrors of single objects of one kind in one namespace
    NAMESPACES_BEFORE_WIDENING = 8,  // mirrors that differ only in their namespace
    SUBSCRIPTIONS_BEFORE_WIDENING = 64,
    UNREAD_LIFETIME_MS = 30000,
    POLL_MS = 30000,
};

typedef struct {
    Mirror *mirror;
    const Node *labels;  // its selector
    bool answers_views;
} Standing;

// A mirror that was made on demand. The key is the kind, the namespace and the name, each followed by a NUL.
typedef struct {
    Str key;
    Mirror *mirror;
    Str namespace, name;
    int users;
    int64_t used_at, refused_at;
} Demand;

struct Cache {
    Client *client;
    Queue *queue;
    Watcher *watcher;
    const _Atomic int64_t *may_write_until;
    Arena arena;
    VEC(Standing) standing;  // constant once tasks run

    pthread_mutex_t mutex;
    Table demands;
};

Cache *cache_new(Client *client, Queue *queue, const _Atomic int64_t *may_write_until, Error *err)
{
    Watcher *watcher = watcher_start(client, err);
    if (!watcher)
        return NULL;
    Cache *cache = HEAP_NEW(Cache, 1);
    *cache = (Cache){client, queue, watcher, may_write_until};
    pthread_mutex_init(&cache->mutex, NULL);
    return cache;
}

void cache_abort(Cache *cache)
{
    connection_abort(client_connection(cache->client));
}

void cache_free(Cache *cache)
{
    FOR_EACH (item, &cache->demands) {
        mirror_end(((Demand *)*item)->mirror);
        free(*item);
    }
    watcher_stop(cache->watcher);
    table_free(&cache->demands);
    arena_free(&cache->arena);
    free(cache);
}

Client *cache_client(Cache *cache)
{
    return cache->client;
}

Mirror *cache_add_standing(Cache *cache, const MirrorSpec *spec, bool answers_views)
{
    Mirror *mirror = mirror_new(cache->queue, spec);
    const Node *labels = selector_from_query(&cache->arena, mirror_spec(mirror)->selection.labels, NULL);
    VEC_PUSH(&cache->arena, &cache->standing, (Standing){mirror, labels, answers_views});
    mirror_follow(mirror, cache->watcher);
    return mirror;
}

// A refusal is remembered for a while, and then the list is tried again.
static bool keep_demand(void *context, void *thing)
{
    (void)context;
    Demand *demand = thing;
    int64_t now = clock_ms();
    bool wanted = demand->refused_at
                      ? now - demand->refused_at < POLL_MS
                      : now - demand->used_at < UNREAD_LIFETIME_MS || mirror_has_subscribers(demand->mirror);
    if (wanted || demand->users)
        return true;
    mirror_end(demand->mirror);
    free(demand);
    return false;
}

void cache_collect(Cache *cache)
{
    LOCK_SCOPE(&cache->mutex);
    table_filter(&cache->demands, keep_demand, NULL);
}

size_t cache_demand_count(Cache *cache)
{
    LOCK_SCOPE(&cache->mutex);
    return cache->demands.len;
}

static bool same_kind(const Resource *a, const Resource *b)
{
    return str_eq(a->plural, b->plural) && str_eq(a->api_version, b->api_version);
}

static bool covers(const Selection *selection, const Resource *resource, Str namespace)
{
    return same_kind(&selection->resource, resource) &&
           (selection->namespace.len == 0 || str_eq(selection->namespace, namespace));
}

static Mirror *standing_mirror(const View *view, const ClusterQuery *query)
{
    FOR_EACH (standing, &view->cache->standing) {
        const MirrorSpec *spec = mirror_spec(standing->mirror);
        bool is_whole = !spec->trim && !spec->selection.labels.len && !spec->selection.fields.len;
        if (standing->answers_views && (is_whole || !view->whole) &&
            covers(&spec->selection, query->resource, query->namespace))
            return standing->mirror;
    }
    return NULL;
}

static Str kind_prefix(Arena *arena, const Resource *resource)
{
    return str_join(arena, (Str[]){resource->api_version, resource->plural, {0}}, 3, STR("\0"));
}

static Str demand_key(Arena *arena, Str kind, Str namespace, Str name)
{
    return str_concat(arena, kind, str_join(arena, (Str[]){namespace, name, {0}}, 3, STR("\0")));
}

// From here to acquire, functions need the mutex.

static Demand *add_demand(Cache *cache, const Resource *resource, Str namespace, Str name)
{
    AUTO_ARENA Arena scratch = {0};
    Str kind = kind_prefix(&scratch, resource);
    Demand *demand = table_thing_new(sizeof *demand, demand_key(&scratch, kind, namespace, name), 0);
    demand->namespace = str_slice(demand->key, kind.len, kind.len + namespace.len);
    demand->name = str_slice(demand->key, kind.len + namespace.len + 1, demand->key.len - 1);
    MirrorSpec spec = {{*resource, namespace, .fields = name.len ? client_name_field(&scratch, name) : name}};
    demand->mirror = mirror_new(cache->queue, &spec);
    table_put(&cache->demands, demand);
    return demand;
}

// Whether so many narrow mirrors would fall within this scope that it is better to have the one.
static bool deserves_widening(const Cache *cache, Str kind, Str namespace, Str name, bool across_namespaces)
{
    size_t count = 0;
    TableRange siblings = table_with_prefix(&cache->demands, kind);
    FOR_EACH (item, &siblings) {
        const Demand *demand = *item;
        count += across_namespaces ? str_eq(demand->name, name) : str_eq(demand->namespace, namespace);
    }
    return count >= (across_namespaces ? NAMESPACES_BEFORE_WIDENING : NAMES_BEFORE_WIDENING);
}

// The widest mirror that covers the query, or a new one, for which `*is_new` is set. NULL if all were refused.
static Demand *find_or_add(Cache *cache, const ClusterQuery *query, bool *is_new)
{
    AUTO_ARENA Arena scratch = {0};
    Str kind = kind_prefix(&scratch, query->resource), any = {0};
    const Str scopes[][2] = {{any, any}, {any, query->name}, {query->namespace, any}, {query->namespace, query->name}};
    bool refused[COUNT_OF(scopes)];
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        Demand *demand = table_get(&cache->demands, demand_key(&scratch, kind, scopes[i][0], scopes[i][1]));
        if (demand && !demand->refused_at)
            return demand;
        refused[i] = demand != NULL;
    }
    for (size_t i = 1; i < COUNT_OF(scopes); i++) {
        bool is_exact = i + 1 == COUNT_OF(scopes);
        *is_new = !refused[i] && (is_exact || deserves_widening(cache, kind, query->namespace, query->name, i == 1));
        if (*is_new)
            return add_demand(cache, query->resource, scopes[i][0], scopes[i][1]);
    }
    return NULL;
}

static Demand *acquire(Cache *cache, const ClusterQuery *query, bool *is_new)
{
    LOCK_SCOPE(&cache->mutex);
    Demand *demand = find_or_add(cache, query, is_new);
    if (demand)
        demand->users++;
    return demand;
}

static void release(Cache *cache, Demand *demand, bool refused)
{
    LOCK_SCOPE(&cache->mutex);
    demand->users--;
    demand->used_at = clock_ms();
    if (refused)
        demand->refused_at = demand->used_at;
}

// The subscription comes first, so that no change can fall between the two.
static ClusterAnswer subscribe_and_read(Arena *arena, View *view, Mirror *mirror, Str group, Str name,
                                        NodeList *objects, Error *err)
{
    const Resource *ignored = view->ignores_status_of;
    bool ignores_status = ignored && same_kind(ignored, &mirror_spec(mirror)->selection.resource);
    bool is_wide = ++view->subscriptions > SUBSCRIPTIONS_BEFORE_WIDENING;
    mirror_subscribe(mirror, view->reconcile, is_wide ? STR("") : group, is_wide ? STR("") : name, ignores_status);
    return mirror_read(arena, mirror, group, name, objects, err);
}

bool view_read(View *view, Mirror *mirror, Str group, Str name, NodeList *objects, Error *err)
{
    return subscribe_and_read(view->reconcile->arena, view, mirror, group, name, objects, err) == CLUSTER_OK;
}

// False if no mirror can answer, so that the server must.
static bool read_mirrored(Arena *arena, View *view, const ClusterQuery *query, NodeList *objects, ClusterAnswer *answer,
                          Error *err)
{
    Cache *cache = view->cache;
    if (view->unwatched)
        return false;
    Mirror *standing = standing_mirror(view, query);
    if (standing) {
        *answer = subscribe_and_read(arena, view, standing, query->namespace, query->name, objects, err);
        return true;
    }
    bool is_new = false;
    for (Demand *demand; (demand = acquire(cache, query, &is_new)); is_new = false) {
        bool refused = is_new && !mirror_load_and_follow(demand->mirror, cache->client, cache->watcher);
        if (!refused)
            *answer = subscribe_and_read(arena, view, demand->mirror, query->namespace, query->name, objects, err);
        release(cache, demand, refused);
        if (!refused && *answer == CLUSTER_OK)
            return true;
        if (!refused)
            break;
    }
    reconcile_again_in(view->reconcile, POLL_MS);
    return false;
}

static ClusterAnswer noted(View *view, ClusterAnswer answer)
{
    view->outage |= answer == CLUSTER_FAILED || answer == CLUSTER_EXPIRED;
    return answer;
}

static Cluster *server_of(const View *view)
{
    return client_cluster(view->cache->client);
}

static ClusterAnswer find_resource(Arena *arena, Cluster *cluster, Str api_version, Str kind, Resource *resource,
                                   Error *err)
{
    View *view = (View *)cluster;
    return noted(view, cluster_find_resource(arena, server_of(view), api_version, kind, resource, err));
}

static ClusterAnswer get(Arena *arena, Cluster *cluster, const ClusterQuery *query, const Node **object, Error *err)
{
    View *view = (View *)cluster;
    NodeList found;
    ClusterAnswer answer;
    if (!read_mirrored(arena, view, query, &found, &answer, err) || view->stale)
        return noted(view,
                     cluster_get(arena, server_of(view), query->resource, query->namespace, query->name, object, err));
    if (answer != CLUSTER_OK)
        return noted(view, answer);
    *object = found.len ? found.items[0] : NULL;
    return *object ? CLUSTER_OK : cluster_not_found(query->resource, query->name, err);
}

static ClusterAnswer list(Arena *arena, Cluster *cluster, const ClusterQuery *query, NodeList *objects, Error *err)
{
    View *view = (View *)cluster;
    NodeList all = {0};
    ClusterAnswer answer;
    if (!read_mirrored(arena, view, query, &all, &answer, err))
        return noted(view, cluster_list(arena, server_of(view), *query, objects, err));
    FOR_EACH (object, &all)
        if (selector_matches(query->selector, object_labels(*object)))
            VEC_PUSH(arena, objects, *object);
    return noted(view, answer);
}

// A task knows the status that it has itself written. Its other writes wake it, to see that they took.
static void note_write(View *view, const ClusterWrite *write, const Node *stored)
{
    Cache *cache = view->cache;
    const Node *object = stored ? stored : write->object;
    bool of_status = write->verb == WRITE_UPDATE_STATUS || write->verb == WRITE_PATCH_STATUS;
    const Task *writer = of_status ? view->reconcile->task : NULL;
    Str namespace = object_namespace(object);
    FOR_EACH (standing, &cache->standing) {
        const Selection *selection = &mirror_spec(standing->mirror)->selection;
        if (covers(selection, write->resource, namespace) && !selection->fields.len &&
            (!stored || selector_matches(standing->labels, object_labels(object))))
            mirror_note_write(standing->mirror, object, !stored, writer);
    }
    AUTO_ARENA Arena scratch = {0};
    LOCK_SCOPE(&cache->mutex);
    TableRange demands = table_with_prefix(&cache->demands, kind_prefix(&scratch, write->resource));
    FOR_EACH (item, &demands) {
        const Demand *demand = *item;
        if ((!demand->namespace.len || str_eq(demand->namespace, namespace)) &&
            (!demand->name.len || str_eq(demand->name, object_name(object))))
            mirror_note_write(demand->mirror, object, !stored, writer);
    }
}

PendingWrite view_write_start(Arena *arena, View *view, const ClusterWrite *write)
{
    bool allowed = clock_ms() < *view->cache->may_write_until;
    return allowed ? client_write_start(arena, view->cache->client, write) : (PendingWrite){0};
}

ClusterAnswer view_write_finish(Arena *arena, View *view, PendingWrite *pending, const Node **stored, Error *err)
{
    if (!pending->write.resource) {
        error_set(err, "this process is not the leader");
        return noted(view, CLUSTER_FAILED);
    }
    ClusterAnswer answer = client_write_finish(arena, view->cache->client, pending, stored, err);
    if (answer == CLUSTER_OK && !pending->write.dry_run)
        note_write(view, &pending->write, *stored);
    view->stale |= answer == CLUSTER_CONFLICT || answer == CLUSTER_EXISTS ||
                   (answer == CLUSTER_NOT_FOUND && pending->write.verb != WRITE_CREATE);
    return noted(view, answer);
}

static ClusterAnswer write_now(Arena *arena, Cluster *cluster, const ClusterWrite *write, const Node **stored,
                               Error *err)
{
    PendingWrite pending = view_write_start(arena, (View *)cluster, write);
    return view_write_finish(arena, (View *)cluster, &pending, stored, err);
}

View cache_view(Cache *cache, Reconcile *reconcile)
{
    return (View){{find_resource, get, list, write_now}, cache, reconcile};
}

bool view_get(View *view, const Resource *resource, Str namespace, Str name, const Node **object, Error *err)
{
    ClusterAnswer answer = cluster_get(view->reconcile->arena, &view->cluster, resource, namespace, name, object, err);
    return answer == CLUSTER_OK || answer == CLUSTER_NOT_FOUND;
}

bool view_write(View *view, WriteVerb verb, const Resource *resource, const Node *object, const Node **stored,
                Error *err)
{
    ClusterAnswer answer =
        cluster_write(view->reconcile->arena, &view->cluster, (ClusterWrite){verb, resource, object}, stored, err);
    return answer == CLUSTER_OK || (answer == CLUSTER_NOT_FOUND && verb == WRITE_DELETE);
}

bool view_set_status(View *view, const Resource *resource, const Node *object, const Node *status, Error *err)
{
    const Node *old = node_get(object, STR("status"));
    if (node_equal(old, status) || node_member_count(old) + node_member_count(status) == 0)
        return true;
    return view_write(view, WRITE_UPDATE_STATUS, resource,
                      node_with(view->reconcile->arena, object, STR("status"), status), NULL, err);
}
