// A parsed pattern. Flags are gone by now: case folding is in the sets, and (?m) in the assertions.
#pragma once

#include "core/base/error.h"
#include "lang/regex/runeset.h"

// Conditions on a position between two runes, as bits.
typedef enum {
    AT_TEXT_START = 1 << 0,
    AT_TEXT_END = 1 << 1,
    AT_LINE_START = 1 << 2,
    AT_LINE_END = 1 << 3,
    AT_WORD_BOUNDARY = 1 << 4,
    AT_NO_WORD_BOUNDARY = 1 << 5,
} Assertion;

typedef enum {
    TERM_SET,
    TERM_ASSERTION,
    TERM_SEQUENCE,  // with no parts, it matches the empty text
    TERM_CHOICE,
    TERM_REPEAT,
    TERM_GROUP,
} TermKind;

enum { REPEAT_UNBOUNDED = -1 };

typedef struct Term {
    TermKind kind;
    struct Term **parts;
    size_t part_count;
    union {
        RuneSet set;
        Assertion assertion;
        uint32_t group;
        struct {
            int min, max;
            bool lazy;
        };
    };
    int height;
    int repeats;    // the largest product of nested counts
    uint64_t size;  // an upper bound on the instructions that it compiles to
    bool nullable;  // can match the empty text
} Term;

typedef struct {
    Term *root;
    StrList group_names;        // by number; empty for group 0 and for unnamed groups
    VEC(const RuneSet *) sets;  // every set in the tree
} Syntax;

bool regex_parse(Arena *arena, Str pattern, Syntax *out, Error *err);
