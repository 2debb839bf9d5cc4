// Which findings reach the report: each only once, and not those that were silenced or are in the baseline.
#pragma once

#include "app/check/deployments.h"

#define SILENCING_COMMENT "muster-ignore:"
enum { BASELINE_VERSION = 1 };

// Start with {.arena = arena, .deployments = deployments}. For one thread at a time.
typedef struct {
    Arena *arena;
    const Deployments *deployments;
    bool merges_targets;   // A finding that several targets share is shown for the first alone.
    bool merges_notes;     // So is a note that several places share.
    bool limits_warnings;  // Of those with the same words, only the first few are shown.
    bool excuses_all;      // as when a baseline is being written

    Map baseline;                           // how many more findings each fingerprint excuses
    Map found;                              // how many of each fingerprint this run had
    Map shown, counted, silenced, excused;  // sets of findings
    Map warnings;                           // how many there were of each
    size_t hidden_warnings;
} Sieve;

// A file that does not exist is an error.
MUST_USE bool sieve_read_baseline(Sieve *sieve, Str path, Error *err);

// What the file has of other files than those `checked` stays in it.
MUST_USE bool sieve_write_baseline(const Sieve *sieve, Str path, const StrList *checked, Error *err);

// Takes out what was silenced or is in the baseline. An object with nothing else wrong becomes valid.
void sieve_excuse(Sieve *sieve, Result *result);

// Takes out what has been shown. False if that leaves nothing to say of an invalid object.
bool sieve_take_news(Sieve *sieve, Result *result);

// For each result, whether every target has all of its findings.
void sieve_find_common(Arena *arena, const Result *results, size_t count, size_t target_count, bool *are_common);

// What identifies a finding within one run, whichever overlay or target it came through.
Str finding_key(Arena *arena, const Result *result, Position position, Str text);
