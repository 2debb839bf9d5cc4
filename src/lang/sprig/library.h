// What the files of this folder share. Each holds one family of functions, and ends with their table.
#pragma once

#include "lang/sprig/sprig.h"

extern const TmplFunction sprig_string_functions[], sprig_word_functions[], sprig_number_functions[],
    sprig_list_functions[], sprig_dict_functions[], sprig_value_functions[], sprig_encoding_functions[],
    sprig_location_functions[], sprig_regex_functions[], sprig_date_functions[], sprig_version_functions[],
    sprig_random_functions[], sprig_crypto_functions[];

// `toStrings`: the items of a list without its nils, or the value alone.
TmplValue sprig_to_strings(TmplCall *call, TmplValue value);

static inline bool call_is_must(const TmplCall *call)
{
    return call->function->variant & SPRIG_MUST;
}

static inline int call_variant(const TmplCall *call)
{
    return call->function->variant & ~SPRIG_MUST;
}
