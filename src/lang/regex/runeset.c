#include "lang/regex/runeset.h"

#include <stdlib.h>

#include "core/gostd/unicode.h"

void runeset_add(Arena *arena, RuneSet *set, Rune first, Rune last)
{
    VEC_PUSH(arena, set, (RuneRange){first, last});
}

void runeset_add_set(Arena *arena, RuneSet *set, const RuneSet *other)
{
    for (size_t i = 0; i < other->len; i++)
        VEC_PUSH(arena, set, other->items[i]);
}

// `bounds` holds the first and last character of each range.
static void add_bounds(Arena *arena, RuneSet *set, Str bounds)
{
    for (size_t i = 0; i < bounds.len; i += 2)
        runeset_add(arena, set, (uint8_t)bounds.ptr[i], (uint8_t)bounds.ptr[i + 1]);
}

bool runeset_add_posix(Arena *arena, RuneSet *set, Str name)
{
    static const struct {
        char name[8], bounds[9];
        uint8_t len;
    } classes[] = {
        {"alnum", "09AZaz", 6},  {"alpha", "AZaz", 4},          {"ascii", "\0\177", 2}, {"blank", "\t\t  ", 4},
        {"digit", "09", 2},      {"cntrl", "\0\37\177\177", 4}, {"graph", "!~", 2},     {"lower", "az", 2},
        {"print", " ~", 2},      {"punct", "!/:@[`{~", 8},      {"space", "\t\r  ", 4}, {"upper", "AZ", 2},
        {"word", "09AZ__az", 8}, {"xdigit", "09AFaf", 6},
    };
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (str_eq(name, str_from(classes[i].name))) {
            add_bounds(arena, set, (Str){classes[i].bounds, classes[i].len});
            return true;
        }
    }
    return false;
}

bool runeset_add_perl(Arena *arena, RuneSet *set, char letter)
{
    if (letter != 's')
        return (letter == 'd' || letter == 'w') &&
               runeset_add_posix(arena, set, letter == 'd' ? STR("digit") : STR("word"));
    add_bounds(arena, set, STR("\t\n\f\r  "));  // unlike [:space:], without the vertical tab
    return true;
}

typedef struct {
    Arena *arena;
    RuneSet *set;
} Collector;

static void collect_range(void *context, Rune first, Rune last)
{
    Collector *collector = context;
    runeset_add(collector->arena, collector->set, first, last);
}

bool runeset_add_unicode(Arena *arena, RuneSet *set, Str name)
{
    if (str_eq_ignoring_case(name, STR("Any")) || str_eq_ignoring_case(name, STR("ASCII"))) {
        runeset_add(arena, set, 0, name.len == 3 ? RUNE_MAX : 0x7F);
        return true;
    }
    if (!str_eq_ignoring_case(name, STR("Assigned")))
        return unicode_visit_ranges(name, collect_range, &(Collector){arena, set});
    RuneSet assigned = {0};
    runeset_add_unicode(arena, &assigned, STR("Cn"));
    runeset_negate(arena, &assigned);
    runeset_add_set(arena, set, &assigned);
    return true;
}

void runeset_fold(Arena *arena, RuneSet *set)
{
    for (size_t i = 0, count = set->len; i < count; i++) {
        RuneRange range = set->items[i];
        for (Rune rune = unicode_next_cased(range.first); rune <= range.last; rune = unicode_next_cased(rune + 1)) {
            for (Rune other = unicode_simple_fold(rune); other != rune; other = unicode_simple_fold(other)) {
                if (other < range.first || other > range.last)
                    runeset_add(arena, set, other, other);
            }
        }
    }
}

void runeset_negate(Arena *arena, RuneSet *set)
{
    runeset_normalize(set);
    RuneSet gaps = {0};
    Rune next = 0;
    for (size_t i = 0; i < set->len; i++) {
        if (set->items[i].first > next)
            runeset_add(arena, &gaps, next, set->items[i].first - 1);
        next = set->items[i].last + 1;
    }
    if (next <= RUNE_MAX)
        runeset_add(arena, &gaps, next, RUNE_MAX);
    *set = gaps;
}

static int compare_ranges(const void *a, const void *b)
{
    const RuneRange *x = a, *y = b;
    return (x->first > y->first) - (x->first < y->first);
}

void runeset_normalize(RuneSet *set)
{
    if (set->len < 2)
        return;
    qsort(set->items, set->len, sizeof *set->items, compare_ranges);
    RuneRange *kept = set->items;
    for (size_t i = 1; i < set->len; i++) {
        if (set->items[i].first <= kept->last + 1)
            kept->last = MAX(kept->last, set->items[i].last);
        else
            *++kept = set->items[i];
    }
    set->len = (size_t)(kept - set->items) + 1;
}

bool runeset_contains(const RuneSet *set, Rune rune)
{
    size_t low = 0, high = set->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (rune > set->items[middle].last)
            low = middle + 1;
        else if (rune < set->items[middle].first)
            high = middle;
        else
            return true;
    }
    return false;
}
