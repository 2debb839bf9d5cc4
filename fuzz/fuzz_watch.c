// The input is the body of a watch's response. However it is cut into pieces, the same events must come of it.
#include <assert.h>

#include "api/client/events.h"
#include "core/doc/json_write.h"
#include "fuzz.h"

static void record(void *log, const Node *object, bool deleted)
{
    buf_add_byte(log, deleted ? '-' : '+');
    json_add(log, object, JSON_COMPACT);
}

static Str read_in_pieces(Arena *arena, Str body, size_t piece_size)
{
    Buf log = {.arena = arena};
    EventReader reader = {record, &log};
    for (size_t at = 0; at < body.len; at += piece_size)
        if (!event_reader_take(&reader, str_slice(body, at, MIN(at + piece_size, body.len))))
            break;
    buf_add(&log, buf_str(&reader.version));
    buf_free(&reader.version);
    buf_free(&reader.partial_line);
    return buf_str(&log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    Str body = {(const char *)data, size};
    assert(str_eq(read_in_pieces(&arena, body, size), read_in_pieces(&arena, body, 1 + size % 97)));
    return 0;
}
