// Whether a URL is that of the repository at hand, going by the remotes of its clone.
#pragma once

#include "core/base/str.h"

typedef struct {
    StrList addresses;  // "host/owner/name"
    bool is_whole;  // It has no submodules and is not sparse, so what is not in the folder is not in the repository.
} Remotes;

typedef enum {
    REPOSITORY_OTHER,
    REPOSITORY_PERHAPS,  // a fork or a mirror of the same name, or there is no remote to compare with
    REPOSITORY_SAME,
} RepositoryMatch;

Remotes remotes_read(Arena *arena, Str repository);
RepositoryMatch remotes_match(Arena *arena, const Remotes *remotes, Str url);
