// The input is a chart's archive, as it is and also gzipped by us, so that the fuzzer gets past the compression. Each
// tar header's checksum is put right for the same reason.
#include <assert.h>
#include <stdio.h>
#include <zlib.h>

#include "core/base/path.h"
#include "fuzz.h"
#include "render/chart/chart.h"

enum { BLOCK_SIZE = 512, CHECKSUM_OFFSET = 148, CHECKSUM_SIZE = 8, MAGIC_OFFSET = 257 };

static void repair_checksums(uint8_t *tar, size_t size)
{
    for (uint8_t *header = tar; header + BLOCK_SIZE <= tar + size; header += BLOCK_SIZE) {
        if (header[MAGIC_OFFSET] != 'u')
            continue;
        memset(header + CHECKSUM_OFFSET, ' ', CHECKSUM_SIZE);
        unsigned sum = 0;
        for (size_t i = 0; i < BLOCK_SIZE; i++)
            sum += header[i];
        snprintf((char *)header + CHECKSUM_OFFSET, CHECKSUM_SIZE, "%06o", sum & 0777777);
    }
}

static Str gzipped(Arena *arena, uint8_t *bytes, size_t size)
{
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)size};
    deflateInit2(&stream, Z_NO_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, 1, Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, size);
    uint8_t *out = stream.next_out = arena_bytes(arena, stream.avail_out);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return (Str){(const char *)out, stream.total_out};
}

static void load(Arena *arena, Str archive)
{
    const Chart *chart = chart_load_archive(arena, STR("chart.tgz"), archive, &(ChartFailure){arena});
    for (size_t i = 0; chart && i < chart->all_files.len; i++)
        assert(path_is_local(arena, chart->all_files.items[i].name));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    load(&arena, (Str){(const char *)data, size});
    uint8_t *tar = arena_copy(&arena, data, size);
    repair_checksums(tar, size);
    load(&arena, gzipped(&arena, tar, size));
    return 0;
}
