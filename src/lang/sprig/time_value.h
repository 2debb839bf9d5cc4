// Go's time.Time as a template value, with the methods that templates call on it and on what it gives.
#pragma once

#include "core/gostd/time.h"
#include "lang/template/value.h"

extern const TmplType sprig_time_type;

TmplValue sprig_time(Arena *arena, Time time);

static inline Time sprig_time_of(TmplValue value)
{
    return *(const Time *)value.object;
}
