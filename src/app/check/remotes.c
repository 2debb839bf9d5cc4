#include "app/check/remotes.h"

#include "core/base/file.h"
#include "core/base/path.h"

// The same for https://host/a/b.git and git@host:a/b. Empty for a path on this machine.
static Str address_of(Arena *arena, Str url)
{
    size_t scheme = str_index(url, STR("://"));
    Str user, rest = scheme == STR_NOT_FOUND ? url : str_skip(url, scheme + 3);
    if (!str_contains_byte(url, ':') || str_has_prefix(rest, STR("/")))
        return STR("");
    if (str_contains_byte(rest, '@'))
        str_cut_last(rest, '@', &user, &rest);
    rest = str_trim_suffix(str_trim_right(rest, "/"), STR(".git"));
    return str_to_lower(arena, str_replace_all(arena, rest, STR(":"), STR("/")));
}

static bool has_file(Arena *arena, Str repository, Str name)
{
    return file_type(path_join(arena, repository, name).ptr) != FILE_MISSING;
}

Remotes remotes_read(Arena *arena, Str repository)
{
    Remotes remotes = {.is_whole = !has_file(arena, repository, STR(".gitmodules")) &&
                                   !has_file(arena, repository, STR(".git/info/sparse-checkout"))};
    Str text, line, key, value;
    if (!file_read(arena, path_join(arena, repository, STR(".git/config")).ptr, &text, NULL))
        return remotes;
    while (str_next(&text, '\n', &line)) {
        Str address = str_cut(line, '=', &key, &value) && str_is(str_trim_space(key), "url")
                          ? address_of(arena, str_trim_space(value))
                          : STR("");
        if (address.len)
            VEC_PUSH(arena, &remotes.addresses, address);
    }
    return remotes;
}

RepositoryMatch remotes_match(Arena *arena, const Remotes *remotes, Str url)
{
    Str address = address_of(arena, url);
    if (str_list_contains(&remotes->addresses, address))
        return REPOSITORY_SAME;
    FOR_EACH (own, &remotes->addresses)
        if (str_eq(path_base(*own), path_base(address)))
            return REPOSITORY_PERHAPS;
    return remotes->addresses.len ? REPOSITORY_OTHER : REPOSITORY_PERHAPS;
}
