// The input is a pattern, a line feed and a text. The DFA and the Pike VM must agree on it.
#include <assert.h>

#include "fuzz.h"
#include "lang/regex/program.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA Arena arena = {0};
    Str pattern, text, whole;
    str_cut((Str){(const char *)data, size}, '\n', &pattern, &text);
    const Regex *regex = regex_compile(&arena, pattern, NULL);
    if (!regex || regex->program.len > 10000)
        return 0;
    bool found = pike_search(pike_new(&arena, regex, 1), text, 0, &whole, &(int64_t){INT64_MAX});
    assert(regex_match(regex, text) == found);
    regex_replace_all(&arena, regex, str_slice(text, 0, MIN(text.len, 64)), text);
    return 0;
}
