// Following a selection of objects for as long as it is wanted.
//
// A watch lists, then streams changes. When the stream ends it resumes from the last version that it saw, which
// bookmarks keep recent; when the server no longer has that version it lists again. Failures are retried for ever,
// with back-off. One thread of the Watcher does the listing and restarting for all its watches.
#pragma once

#include "api/client/client.h"

// These are called on other threads, one at a time for a watch. Objects last only for the call.
typedef struct {
    void (*list_begins)(void *context);
    ListVisitor *listed;
    void (*list_ends)(void *context, Str version);  // only after a complete list: what it lacked is gone
    void (*changed)(void *context, const Node *object, bool deleted);
    void (*failed)(void *context, ClusterAnswer answer, bool listing, const Error *err);
    void (*released)(void *context);  // the last call
} WatchHandler;

typedef struct Watcher Watcher;
typedef struct Watch Watch;

Watcher *watcher_start(Client *client, Error *err);
void watcher_stop(Watcher *watcher);  // releases the remaining watches; abort the connection first

// `selection` must last until the watch is released. With a `version` from watch_list, it starts by streaming.
Watch *watcher_add(Watcher *watcher, const Selection *selection, Str version, const WatchHandler *handler,
                   void *context);

// Returns at once. The handler is released a little later.
void watch_end(Watch *watch);

// Lists on the caller's thread, with the handler's first three functions.
ClusterAnswer watch_list(Arena *arena, Client *client, const Selection *selection, const WatchHandler *handler,
                         void *context, Str *version, Error *err);
