// What Flux leaves out when it takes a repository: its own defaults, and what .sourceignore files say.
#pragma once

#include "render/input/render.h"

// `path` is relative to the repository's root. Only its last part is judged: the caller does not enter an ignored
// folder.
bool source_is_ignored(Render *render, Str root, Str path, bool is_folder);
