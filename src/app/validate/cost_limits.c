#include "app/validate/cost_limits.h"

#include <inttypes.h>

#include "core/gostd/strconv.h"

static const char *const limit_names[LIMIT_COUNT] = {"call", "request", "rule", "schema"};

static bool read_change(Str text, CostLimitChange *change, Error *err)
{
    Str number;
    bool is_named = str_cut_last(text, '=', &change->crd, &number);
    if (!is_named) {
        number = text;
        change->crd = STR("");
    }
    int64_t value;
    if (strconv_parse_int(number, 10, &value) != PARSE_OK || value < 1 ||
        (is_named && !str_contains_byte(change->crd, '.')))
        return error_set(err,
                         "--cel-%s-limit %.*s: expected a positive number, or a CRD's name and one, as in "
                         "widgets.example.com=2000000",
                         limit_names[change->limit], STR_ARG(text));
    change->value = (uint64_t)value;
    return true;
}

bool cost_limits_read(Arena *arena, const CostLimitSettings *settings, CostLimitChanges *changes, StrList *footnotes,
                      Error *err)
{
    for (CostLimit limit = 0; limit < LIMIT_COUNT; limit++) {
        FOR_EACH (text, &settings->of[limit]) {
            CostLimitChange change = {limit};
            if (!read_change(*text, &change, err))
                return false;
            VEC_PUSH(arena, changes, change);
            if (change.value != SERVER_COST_LIMITS.of[limit])
                VEC_PUSH(arena, footnotes,
                         str_format(arena, "the CEL %s limit was %" PRIu64 "%s%.*s, not the server's %" PRIu64,
                                    limit_names[limit], change.value, change.crd.len > 0 ? " for " : "",
                                    STR_ARG(change.crd), SERVER_COST_LIMITS.of[limit]));
        }
    }
    return true;
}
