// Times as Kubernetes objects hold them: RFC 3339 in UTC. In code they are nanoseconds since 1970, so they go with
// the DURATION_ constants.
#pragma once

#include "core/gostd/duration.h"

int64_t timestamp_now(void);
Str timestamp_in_seconds(Arena *arena, int64_t time);
Str timestamp_in_microseconds(Arena *arena, int64_t time);
int64_t timestamp_parse(Str text);  // 0 if it is not a time from 1970 to 2200
