#include "core/gostd/glob.h"

#include "core/gostd/utf8.h"

static bool take_byte(Str *text, char c)
{
    bool there = text->len && text->ptr[0] == c;
    if (there)
        *text = str_skip(*text, 1);
    return there;
}

// Takes the pattern up to its next star. `starred` tells whether stars came first.
static Str take_run(Str *pattern, bool *starred)
{
    for (*starred = false; take_byte(pattern, '*');)
        *starred = true;
    size_t end = 0;
    for (bool in_class = false; end < pattern->len && (in_class || pattern->ptr[end] != '*'); end++) {
        char c = pattern->ptr[end];
        if (c == '\\' && end + 1 < pattern->len)
            end++;
        else if (c == '[' || c == ']')
            in_class = c == '[';
    }
    Str run = str_slice(*pattern, 0, end);
    *pattern = str_skip(*pattern, end);
    return run;
}

static bool take_class_member(Str *run, Rune *rune)
{
    if (take_byte(run, '-') || take_byte(run, ']'))
        return false;
    take_byte(run, '\\');
    size_t before = run->len;
    return utf8_next(run, rune) && run->len && !(*rune == RUNE_REPLACEMENT && before - run->len == 1);
}

// Takes a class off the run, after its opening bracket.
static GlobResult match_class(Str *run, Rune rune)
{
    bool negated = take_byte(run, '^'), found = false;
    do {
        Rune low, high;
        if (!take_class_member(run, &low))
            return GLOB_BAD_PATTERN;
        high = low;
        if (take_byte(run, '-') && !take_class_member(run, &high))
            return GLOB_BAD_PATTERN;
        found |= low <= rune && rune <= high;
    } while (!take_byte(run, ']'));
    return found != negated ? GLOB_MATCH : GLOB_NO_MATCH;
}

// Takes what the run matches off the start of `name`. The whole run is read even after a mismatch, to find faults.
static GlobResult match_run(Str run, Str *name)
{
    bool matches = true;
    while (run.len) {
        Rune rune = 0;
        if (take_byte(&run, '[')) {
            matches &= utf8_next(name, &rune);
            GlobResult result = match_class(&run, rune);
            if (result == GLOB_BAD_PATTERN)
                return result;
            matches &= result == GLOB_MATCH;
        } else if (take_byte(&run, '?')) {
            matches &= utf8_next(name, &rune) && rune != '/';
        } else if (take_byte(&run, '\\') && run.len == 0) {
            return GLOB_BAD_PATTERN;
        } else {
            matches &= take_byte(name, run.ptr[0]);
            run = str_skip(run, 1);
        }
    }
    return matches ? GLOB_MATCH : GLOB_NO_MATCH;
}

// Finds the first place for the run, past what a star may swallow. The last run must reach the end of the name.
static GlobResult place_run(Str run, bool starred, bool is_last, Str *name)
{
    for (Str from = *name;; from = str_skip(from, 1)) {
        Str rest = from;
        GlobResult result = match_run(run, &rest);
        if (result == GLOB_BAD_PATTERN || (result == GLOB_MATCH && !(is_last && rest.len))) {
            *name = rest;
            return result;
        }
        if (!starred || from.len == 0 || from.ptr[0] == '/')
            return GLOB_NO_MATCH;
    }
}

GlobResult glob_match(Str pattern, Str name)
{
    while (pattern.len) {
        bool starred;
        Str run = take_run(&pattern, &starred);
        GlobResult result = place_run(run, starred, pattern.len == 0, &name);
        if (result != GLOB_MATCH)
            return result;
    }
    return name.len == 0 ? GLOB_MATCH : GLOB_NO_MATCH;
}

bool glob_is_valid(Str pattern)
{
    for (bool starred; pattern.len;)
        if (match_run(take_run(&pattern, &starred), &(Str){0}) == GLOB_BAD_PATTERN)
            return false;
    return true;
}

bool glob_match_path(Str pattern, Str path)
{
    // On a mismatch, the latest ** takes one more folder and matching starts again after it.
    Str retry_pattern = {0}, retry_path = {0}, part, name;
    while (pattern.len || path.len) {
        bool has_part = str_next(&pattern, '/', &part);
        if (has_part && str_is(part, "**")) {
            retry_pattern = pattern;
            retry_path = path;
        } else if (!has_part || !str_next(&path, '/', &name) || glob_match(part, name) != GLOB_MATCH) {
            if (!str_next(&retry_path, '/', &name))
                return false;
            pattern = retry_pattern;
            path = retry_path;
        }
    }
    return true;
}
