#include "core/base/library.h"

#include <dlfcn.h>
#include <pthread.h>

static void *open_first(const char *files)
{
    AUTO_ARENA Arena arena = {0};
    void *handle = NULL;
    for (Str rest = str_from(files), file; !handle && str_next(&rest, ' ', &file);)
        handle = dlopen(str_to_c(&arena, file), RTLD_LAZY | RTLD_LOCAL);
    return handle;
}

static bool load(Library *library, Error *err)
{
    void *handle = open_first(library->files);
    if (!handle)
        return error_set(err, "%s; install the package %s", dlerror(), library->package);
    char *field = library->functions;
    for (const char *name = library->names; *name; name += strlen(name) + 1) {
        void *function = dlsym(handle, name);
        if (!function)
            return error_set(err, "%s has no function %s; install a newer %s", library->files, name, library->package);
        memcpy(field, &function, sizeof function);
        field += sizeof function;
    }
    library->loaded = true;
    return true;
}

bool library_load(Library *library, Error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (library->loaded)
        return true;
    pthread_mutex_lock(&lock);
    bool loaded = library->loaded || load(library, err);
    pthread_mutex_unlock(&lock);
    return loaded;
}
