// Go's time.Duration: a count of nanoseconds, and its text form ("1h30m", "1.5s").
#pragma once

#include "core/base/buf.h"
#include "core/base/error.h"

#define DURATION_MICROSECOND INT64_C(1000)
#define DURATION_MILLISECOND (1000 * DURATION_MICROSECOND)
#define DURATION_SECOND (1000 * DURATION_MILLISECOND)
#define DURATION_MINUTE (60 * DURATION_SECOND)
#define DURATION_HOUR (60 * DURATION_MINUTE)

// Go's time.ParseDuration, with its errors. `err` may be NULL.
bool duration_parse(Str text, int64_t *nanoseconds, Error *err);

// Go's Duration.String.
void duration_format(Buf *out, int64_t nanoseconds);

// Go's Duration.Seconds, which rounds differently from one division.
double duration_seconds(int64_t nanoseconds);
