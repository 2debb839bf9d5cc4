// What is made once from a path and then shared: a file's text, its documents, a folder's manifests.
//
// Any number of threads may use one cache. An entry is made by the first that asks for it and never changes, so files
// are taken not to change either. Whatever was rendered through a cache must not outlive it.
#pragma once

#include "render/input/render.h"

typedef struct RenderCache RenderCache;

RenderCache *render_cache_new(Arena *arena);  // released with the arena

// Makes the entry for a path (also a C string) in a run of its own. It may ask for any entry that does not need its
// own.
typedef const void *RenderMaker(Render *render, Str path);

// Each maker has its own entries. Every caller adopts what the maker read and said, its failure too, which is put at
// `at` if it has no place.
const void *render_cached(Render *render, RenderMaker *make, Str path, const Node *at);
