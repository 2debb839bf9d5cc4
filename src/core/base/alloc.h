// Heap allocation that succeeds or ends the process, for the few things that outlive an arena.
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "core/base/attributes.h"

_Noreturn void out_of_memory(void);

void *heap_alloc(size_t count, size_t size);  // zeroed
void *heap_resize(void *memory, size_t count, size_t size);

#define HEAP_NEW(T, count) ((T *)heap_alloc(count, sizeof(T)))

static inline void heap_free_at(void *address_of_pointer)
{
    free(*(void **)address_of_pointer);
}
#define AUTO_FREE CLEANUP(heap_free_at)
