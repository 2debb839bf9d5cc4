#include "app/check/gitignore.h"

#include "core/base/file.h"
#include "core/doc/encoding.h"
#include "core/gostd/glob.h"

typedef struct {
    Str glob;  // over the path from the file's folder
    bool negated, only_folders;
} Pattern;

typedef VEC(Pattern) Patterns;

static Pattern read_pattern(Arena *arena, Str line)
{
    Pattern pattern = {.negated = line.ptr[0] == '!', .only_folders = str_has_suffix(line, STR("/"))};
    Str glob = str_replace_all(arena, str_trim_suffix(str_skip(line, pattern.negated), STR("/")), STR("[!"), STR("[^"));
    if (str_has_suffix(glob, STR("/**")))  // all that is inside, but not the folder itself
        glob = str_concat(arena, glob, STR("/*"));
    pattern.glob = str_contains_byte(glob, '/') ? str_trim_prefix(glob, STR("/")) : str_concat(arena, STR("**/"), glob);
    return pattern;
}

static void read_patterns(Arena *arena, Str path, Patterns *patterns)
{
    Str text, line;
    if (!file_read(arena, path.ptr, &text, NULL))
        return;
    for (text = encoding_to_utf8(arena, text); str_next(&text, '\n', &line);) {
        line = str_trim_right(line, " \r");
        if (line.len && line.ptr[0] != '#')
            VEC_PUSH(arena, patterns, read_pattern(arena, line));
    }
}

static const Patterns *patterns_in(GitIgnore *ignore, Str folder)
{
    Arena *arena = ignore->arena;
    Patterns *patterns = map_get(&ignore->patterns, folder);
    if (patterns)
        return patterns;
    patterns = ARENA_NEW(arena, Patterns, 1);
    map_put(arena, &ignore->patterns, str_copy(arena, folder), patterns);
    if (str_eq(folder, ignore->root))
        read_patterns(arena, str_concat(arena, folder, STR("/.git/info/exclude")), patterns);
    read_patterns(arena, str_concat(arena, folder, STR("/.gitignore")), patterns);
    return patterns;
}

// The last pattern that matches decides, and a deeper file comes later.
bool gitignore_matches(GitIgnore *ignore, Str path, bool is_folder)
{
    bool ignored = false;
    for (size_t end = ignore->root.len; end < path.len && str_has_prefix(path, ignore->root); end++) {
        if (path.ptr[end] != '/')
            continue;
        const Patterns *patterns = patterns_in(ignore, str_slice(path, 0, end));
        FOR_EACH (pattern, patterns)
            if ((is_folder || !pattern->only_folders) && glob_match_path(pattern->glob, str_skip(path, end + 1)))
                ignored = !pattern->negated;
    }
    return ignored;
}
