// A stable sort whose comparison gets a context, which qsort does not promise.
#pragma once

#include <stddef.h>

typedef int SortCompare(const void *a, const void *b, void *context);

void sort_stable(void *items, size_t count, size_t item_size, SortCompare *compare, void *context);
