#include "core/base/walk.h"

#include <sys/stat.h>

typedef struct WalkLevel {
    struct WalkLevel *parent;
    Arena arena;
    FolderListing listing;
    size_t next;
    size_t path_length;  // of the folder's path, with its final slash
} WalkLevel;

static bool is_first_visit(Walk *walk, const char *folder)
{
    struct stat status;
    if (stat(folder, &status) != 0)
        return true;  // Listing it will say what is wrong.
    uint64_t identity[] = {status.st_dev, status.st_ino};
    return map_add(&walk->arena, &walk->entered, str_copy(&walk->arena, (Str){(char *)identity, sizeof identity}));
}

static void leave(Walk *walk)
{
    WalkLevel *level = walk->level;
    walk->level = level->parent;
    arena_free(&level->arena);
    free(level);
}

// Enters the folder that walk->path names.
static bool descend(Walk *walk, Error *err)
{
    Str folder = buf_finish(&walk->path);
    if (!is_first_visit(walk, folder.ptr))
        return true;
    WalkLevel *level = HEAP_NEW(WalkLevel, 1);
    level->parent = walk->level;
    walk->level = level;
    if (!folder_list(&level->arena, folder.ptr, &level->listing, err)) {
        leave(walk);
        return false;
    }
    if (str_is(folder, "."))
        walk->path.len = 0;
    else if (!str_has_suffix(folder, STR("/")))
        buf_add_byte(&walk->path, '/');
    level->path_length = walk->path.len;
    return true;
}

bool walk_enter(Walk *walk, Str folder, Error *err)
{
    walk->path.len = 0;
    buf_add(&walk->path, folder);
    return descend(walk, err);
}

WalkStep walk_next(Walk *walk, Str *path, Error *err)
{
    while (walk->level) {
        WalkLevel *level = walk->level;
        if (level->next == level->listing.len) {
            leave(walk);
            continue;
        }
        const FolderEntry *entry = &level->listing.items[level->next++];
        walk->path.len = level->path_length;
        buf_add(&walk->path, entry->name);
        *path = buf_finish(&walk->path);
        if (entry->type == FILE_SPECIAL || (walk->wanted && !walk->wanted(walk->context, *path, entry->type)))
            continue;
        if (entry->type != FILE_FOLDER)
            return WALK_FILE;
        if (!descend(walk, err))
            return WALK_ERROR;
    }
    return WALK_END;
}

void walk_free(Walk *walk)
{
    while (walk->level)
        leave(walk);
    arena_free(&walk->arena);
    buf_free(&walk->path);
    walk->entered = (Map){0};
}
