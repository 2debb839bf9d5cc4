#include "render/input/cache.h"

#include "core/base/buf.h"
#include "core/base/thread.h"

struct RenderCache {
    pthread_mutex_t lock;
    Arena arena;
    Map entries;
};

// An entry has a lock and an arena of its own, so that threads make different entries at the same time.
typedef struct {
    pthread_mutex_t lock;
    Arena arena;
    Str path;
    Render making;  // has no arena until the entry is made
    const void *value;
} Entry;

static void release(void *data)
{
    RenderCache *cache = data;
    FOR_EACH (slot, &cache->entries)
        arena_free(&((Entry *)slot->value)->arena);
    arena_free(&cache->arena);
}

RenderCache *render_cache_new(Arena *arena)
{
    RenderCache *cache = ARENA_NEW(arena, RenderCache, 1);
    pthread_mutex_init(&cache->lock, NULL);
    arena_on_release(arena, release, cache);
    return cache;
}

static Entry *find_entry(const Render *render, RenderMaker *make, Str path)
{
    RenderCache *cache = render->cache;
    Str key = str_concat(render->arena, (Str){(const char *)&make, sizeof make}, path);

    LOCK_SCOPE(&cache->lock);
    Entry *entry = map_get(&cache->entries, key);
    if (!entry) {
        key = str_copy(&cache->arena, key);
        entry = ARENA_NEW(&cache->arena, Entry, 1);
        entry->path = str_skip(key, sizeof make);
        pthread_mutex_init(&entry->lock, NULL);
        map_put(&cache->arena, &cache->entries, key, entry);
    }
    return entry;
}

static void make_once(const Render *render, RenderMaker *make, Entry *entry)
{
    LOCK_SCOPE(&entry->lock);
    if (entry->making.arena)
        return;
    entry->making = render_aside(render);
    entry->making.arena = &entry->arena;
    entry->value = make(&entry->making, entry->path);
}

const void *render_cached(Render *render, RenderMaker *make, Str path, const Node *at)
{
    Entry *entry = find_entry(render, make, path);
    make_once(render, make, entry);
    return render_adopt(render, &entry->making, at) ? entry->value : NULL;
}
