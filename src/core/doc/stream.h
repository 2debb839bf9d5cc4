// A file of manifests, read as kubectl reads it.
//
// Text that starts with `{` is tried as JSON values, one after another; if the first or second is not JSON, the rest is
// YAML. YAML is split at `---` lines before it is parsed, and only the first document of each piece counts. Empty and
// null documents are skipped. Unlike kubectl we go on after a piece that does not parse.
#pragma once

#include "core/doc/json.h"

typedef enum { STREAM_UNKNOWN, STREAM_JSON, STREAM_YAML } StreamSyntax;

// Start with {.source = source}. The source's text is UTF-8 without a byte order mark (see encoding.h).
typedef struct {
    const Source *source;
    StreamSyntax syntax;  // set it for a later part of a file whose syntax is settled

    // Where content starts that kubectl silently drops from the piece just read, or 0. That is whatever follows
    // `...`, or is indented less than the first key.
    uint32_t lost_line;

    const Source *piece;  // what the last document or error is in: a piece of YAML, or else the whole source

    JsonReader json;
    int json_values;
    size_t offset;
    uint32_t lines;  // before `offset`
} Stream;

// The document lives in `arena`, which may be reset before the next call. Reading can go on after READ_FAILED.
ReadStatus stream_next(Arena *arena, Stream *stream, Document *document, Error *err);

// Where to cut the start of a long text so that both parts can be read alone, with the syntax of the second; or 0.
size_t stream_find_cut(Str text, StreamSyntax *syntax);
