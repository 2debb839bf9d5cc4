#include "app/check/templates.h"

// Within quotes or after other text, a template does no harm, unless it is there that parsing fails.
static bool may_break_parsing(Str line, bool is_near_failure)
{
    static const char *const marks[] = {"{{", "{%", "{#", "<%", "%{", "#@", "${", "$("};
    line = str_trim_left(line, " \t-");
    size_t colon = str_index(line, STR(": "));
    Str value = colon == STR_NOT_FOUND ? STR("") : str_trim_space(str_skip(line, colon + 1));
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        Str mark = str_from(marks[i]);
        if (str_has_prefix(line, mark) || (mark.ptr[0] != '$' && str_has_prefix(value, mark)) ||
            (is_near_failure && str_contains(line, mark)))
            return true;
    }
    // As in <#if>, <MORE>, %if and $MORE. No key starts so, but for that of a merge.
    return line.len && str_contains_byte(STR("$<%@"), line.ptr[0]) && !str_has_prefix(line, STR("<<"));
}

bool template_explains_failure(Str text, uint32_t failing)
{
    uint32_t number = 1;
    if (str_contains(text, STR("\n<<<<<<< ")))  // a merge that was left undone
        return false;
    for (Str line; str_next(&text, '\n', &line); number++)
        if (may_break_parsing(line, number == failing || number + 1 == failing))
            return true;
    return false;
}
