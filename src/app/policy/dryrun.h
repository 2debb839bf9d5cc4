// Upstream's `dryrun` command: how it reads its policy and its objects, and the bytes that it prints.
#pragma once

#include "app/policy/snapshot.h"
#include "fleet/policy/evaluate.h"

// The first ConfigurationPolicy of the file's first document, read strictly. `ignored` counts the further ones.
// With `selector_suffices`, a document that has a `namespaceSelector` and no kind stands for a policy with that.
const Node *dryrun_read_policy(Arena *arena, Str path, bool selector_suffices, size_t *ignored, Error *err);

// Stdin unless it is a terminal or a device, then each file, and each folder's files without going deeper.
Cluster *dryrun_open_files(Arena *arena, const StrList *operands, Str mappings_path, Error *err);

// What a policy's author should be told about its selector, or nothing.
Str dryrun_selector_warning(Arena *arena, const Node *policy);

// Sections of the output.
void dryrun_add_comparison(Buf *out, const Node *expected, const Node *status, bool colours);
void dryrun_add_diffs(Buf *out, const Node *status, bool colours);

// A live cluster's kinds, as a mappings file has them. `unavailable` gets the APIs that did not answer.
struct Client;
const Node *dryrun_generate_mappings(Arena *arena, struct Client *client, StrList *unavailable, Error *err);
