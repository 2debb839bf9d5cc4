#include "core/base/data_folder.h"

#include <stdlib.h>

#include "core/base/path.h"

Str data_folder(Arena *arena)
{
    Str data = str_from(getenv("XDG_DATA_HOME")), home = str_from(getenv("HOME"));
    if (path_is_absolute(data))
        return path_join(arena, data, STR("muster"));
    return home.len > 0 ? path_join(arena, home, STR(".local/share/muster")) : STR("");
}
