#include "core/base/arena.h"

#include <stdint.h>

// Blocks double between these sizes, so that small arenas stay small and large ones call malloc rarely.
enum { FIRST_BLOCK = 2 << 10, LARGEST_BLOCK = 1 << 20 };

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    size_t size;
    char bytes[];
} ArenaBlock;

typedef struct ArenaCleanup {
    struct ArenaCleanup *older;
    void (*run)(void *data);
    void *data;
} ArenaCleanup;

static ArenaBlock *block_new(Arena *arena, size_t size)
{
    ArenaBlock *block = heap_resize(NULL, 1, sizeof *block + size);
    block->size = size;
    arena->reserved += size;
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    return block;
}

void *arena_bytes_in_new_block(Arena *arena, size_t size)
{
    if (size > SIZE_MAX / 4)
        out_of_memory();
    size_t needed = arena_footprint(size);
    size_t usual = arena->blocks ? MIN(arena->blocks->size * 2, (size_t)LARGEST_BLOCK) : FIRST_BLOCK;
    ArenaBlock *block = block_new(arena, MAX(needed, usual));
    if (needed > usual && arena->blocks) {  // A block of its own: the current one still has room for small things.
        block->older = arena->blocks->older;
        arena->blocks->older = block;
    } else {
        block->older = arena->blocks;
        arena->blocks = block;
        arena->next = block->bytes + needed;
        arena->left = block->size - needed;
    }
    ASAN_UNPOISON_MEMORY_REGION(block->bytes, size);
    return block->bytes;
}

void *arena_grow(Arena *arena, void *memory, size_t old_size, size_t new_size)
{
    size_t held = arena_footprint(old_size);
    if (memory && (char *)memory + held == arena->next && new_size < arena->left) {
        size_t added = arena_footprint(new_size) - held;
        arena->next += added;
        arena->left -= added;
        ASAN_UNPOISON_MEMORY_REGION(memory, new_size);
        return memory;
    }
    void *larger = arena_bytes(arena, new_size);
    return memory ? memcpy(larger, memory, old_size) : larger;
}

void arena_on_release(Arena *arena, void (*cleanup)(void *data), void *data)
{
    ArenaCleanup *entry = ARENA_NEW(arena, ArenaCleanup, 1);
    *entry = (ArenaCleanup){arena->cleanups, cleanup, data};
    arena->cleanups = entry;
}

static void release(Arena *arena, const ArenaBlock *kept)
{
    for (ArenaCleanup *entry = arena->cleanups; entry; entry = entry->older)
        entry->run(entry->data);
    for (ArenaBlock *block = arena->blocks, *older; block; block = older) {
        older = block->older;
        if (block != kept)
            free(block);
    }
    *arena = (Arena){0};
}

void arena_reset(Arena *arena)
{
    ArenaBlock *kept = arena->blocks && arena->blocks->size <= LARGEST_BLOCK ? arena->blocks : NULL;
    release(arena, kept);
    if (!kept)
        return;
    kept->older = NULL;
    ASAN_POISON_MEMORY_REGION(kept->bytes, kept->size);
    *arena = (Arena){.next = kept->bytes, .left = kept->size, .reserved = kept->size, .blocks = kept};
}

void arena_free(Arena *arena)
{
    release(arena, NULL);
}
