// Cutting a large file into chunks, between documents. Private to inputs.c.
#pragma once

#include "app/validate/inputs.h"

// What a chunk holds, unless one document is longer.
#define CHUNK_SIZE KIB(128)

typedef struct LargeFile LargeFile;

LargeFile *large_file_new(int descriptor, Str name);  // takes over the descriptor
void large_file_free(LargeFile *file);

Str large_file_name(const LargeFile *file);
bool large_file_is_done(const LargeFile *file);

// Fills the chunk's bytes, as UTF-8, or its failure. A document past the size limit is a failure, and is then skipped.
void large_file_next(LargeFile *file, Chunk *chunk);
