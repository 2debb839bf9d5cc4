#include "core/base/vec.h"

void *vec_grow(Arena *arena, void *items, size_t *cap, size_t needed, size_t item_size)
{
    size_t count = MAX(needed, *cap ? *cap * 2 : 4), bytes;
    if (__builtin_mul_overflow(count, item_size, &bytes))
        out_of_memory();
    items = arena_grow(arena, items, *cap * item_size, bytes);
    *cap = count;
    return items;
}
