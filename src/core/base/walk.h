// Visiting the files under a folder, one at a time and in name order.
//
// Symlinks are followed, but a folder is entered only once, so loops end. Only the listings of the folders on the
// current path are held, so memory does not grow with the number of files.
#pragma once

#include "core/base/file.h"
#include "core/base/map.h"

typedef struct {
    // Says whether a folder is entered, or a file returned. NULL takes everything.
    bool (*wanted)(void *context, Str path, FileType type);
    void *context;

    struct WalkLevel *level;
    Arena arena;
    Map entered;
    Buf path;
} Walk;

typedef enum { WALK_FILE, WALK_ERROR, WALK_END } WalkStep;

// Starts at a folder. After WALK_END the same Walk may be given another.
MUST_USE bool walk_enter(Walk *walk, Str folder, Error *err);

// `path` names a file (perhaps a dangling symlink), or after WALK_ERROR a folder that could not be read; the walk can
// go on. It is also a C string, and is good until the next call.
WalkStep walk_next(Walk *walk, Str *path, Error *err);

void walk_free(Walk *walk);
