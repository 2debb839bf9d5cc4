#include "core/gostd/unicode.h"
#include "core/base/ascii.h"

// Runes from first to last map to rune + deltas[(rune - first) % 2].
typedef struct {
    Rune first, last;
    int32_t deltas[2];
} CaseRun;

// A property's runs cover all runes, each being `first rune << 8 | index of its name`.
#include "core/gostd/unicode_tables.inc"

static Rune run_first(uint32_t run)
{
    return (Rune)(run >> 8);
}

static uint8_t run_value(uint32_t run)
{
    return run & 0xFF;
}

const char *unicode_category(Rune rune)
{
    size_t low = 0, high = COUNT_OF(category_runs);
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (run_first(category_runs[middle]) <= rune)
            low = middle;
        else
            high = middle;
    }
    return category_names[run_value(category_runs[low])];
}

static bool has_category(Rune rune, const char *name)
{
    return strcmp(unicode_category(rune), name) == 0;
}

bool unicode_is_letter(Rune rune)
{
    return rune < 0x80 ? ascii_is_letter(rune) : unicode_category(rune)[0] == 'L';
}

bool unicode_is_upper(Rune rune)
{
    return rune < 0x80 ? ascii_is_upper(rune) : has_category(rune, "Lu");
}

bool unicode_is_lower(Rune rune)
{
    return rune < 0x80 ? ascii_is_lower(rune) : has_category(rune, "Ll");
}

bool unicode_is_digit(Rune rune)
{
    return rune < 0x80 ? ascii_is_digit(rune) : has_category(rune, "Nd");
}

bool unicode_is_number(Rune rune)
{
    return unicode_category(rune)[0] == 'N';
}

bool unicode_is_punct(Rune rune)
{
    return unicode_category(rune)[0] == 'P';
}

bool unicode_is_symbol(Rune rune)
{
    return unicode_category(rune)[0] == 'S';
}

bool unicode_is_space(Rune rune)
{
    if (rune < 0x80)
        return ascii_is_space(rune);
    return rune == 0x85 || unicode_category(rune)[0] == 'Z';
}

bool unicode_is_print(Rune rune)
{
    if (rune < 0x80)
        return rune >= ' ' && rune < 0x7F;
    return strchr("LMNPS", unicode_category(rune)[0]) != NULL;
}

// The index of the first run that ends at or after `rune`.
static size_t find_case_run(const CaseRun *runs, size_t count, Rune rune)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (runs[middle].last < rune)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Rune map_case(const CaseRun *runs, size_t count, Rune rune)
{
    size_t at = find_case_run(runs, count, rune);
    if (at == count || rune < runs[at].first)
        return rune;
    return rune + runs[at].deltas[(rune - runs[at].first) % 2];
}

Rune unicode_to_upper(Rune rune)
{
    return map_case(upper_runs, COUNT_OF(upper_runs), rune);
}

Rune unicode_to_lower(Rune rune)
{
    return map_case(lower_runs, COUNT_OF(lower_runs), rune);
}

Rune unicode_to_title(Rune rune)
{
    return map_case(title_runs, COUNT_OF(title_runs), rune);
}

Rune unicode_simple_fold(Rune rune)
{
    return map_case(fold_runs, COUNT_OF(fold_runs), rune);
}

Rune unicode_next_cased(Rune rune)
{
    size_t at = find_case_run(fold_runs, COUNT_OF(fold_runs), rune);
    if (at == COUNT_OF(fold_runs))
        return RUNE_MAX + 1;
    return rune < fold_runs[at].first ? fold_runs[at].first : rune;
}

Str unicode_trim_space(Str text)
{
    Rune rune;
    for (size_t size; text.len > 0 && (size = utf8_decode(text, &rune), unicode_is_space(rune));)
        text = str_skip(text, size);
    for (size_t size; text.len > 0 && (size = utf8_decode_last(text, &rune), unicode_is_space(rune));)
        text.len -= size;
    return text;
}

// Ranges by name

static const struct {
    char alias[24], name[3];
} category_aliases[] = {
    {"Other", "C"},
    {"Control", "Cc"},
    {"cntrl", "Cc"},
    {"Format", "Cf"},
    {"Unassigned", "Cn"},
    {"Private_Use", "Co"},
    {"Surrogate", "Cs"},
    {"Letter", "L"},
    {"Cased_Letter", "LC"},
    {"Lowercase_Letter", "Ll"},
    {"Modifier_Letter", "Lm"},
    {"Other_Letter", "Lo"},
    {"Titlecase_Letter", "Lt"},
    {"Uppercase_Letter", "Lu"},
    {"Mark", "M"},
    {"Combining_Mark", "M"},
    {"Spacing_Mark", "Mc"},
    {"Enclosing_Mark", "Me"},
    {"Nonspacing_Mark", "Mn"},
    {"Number", "N"},
    {"Decimal_Number", "Nd"},
    {"digit", "Nd"},
    {"Letter_Number", "Nl"},
    {"Other_Number", "No"},
    {"Punctuation", "P"},
    {"punct", "P"},
    {"Connector_Punctuation", "Pc"},
    {"Dash_Punctuation", "Pd"},
    {"Close_Punctuation", "Pe"},
    {"Final_Punctuation", "Pf"},
    {"Initial_Punctuation", "Pi"},
    {"Other_Punctuation", "Po"},
    {"Open_Punctuation", "Ps"},
    {"Symbol", "S"},
    {"Currency_Symbol", "Sc"},
    {"Modifier_Symbol", "Sk"},
    {"Math_Symbol", "Sm"},
    {"Other_Symbol", "So"},
    {"Separator", "Z"},
    {"Line_Separator", "Zl"},
    {"Paragraph_Separator", "Zp"},
    {"Space_Separator", "Zs"},
};

static bool is_name_filler(char c)
{
    return c == ' ' || c == '-' || c == '_';
}

static bool names_match(Str name, const char *known)
{
    for (size_t i = 0; i < name.len; i++) {
        if (is_name_filler(name.ptr[i]))
            continue;
        while (is_name_filler(*known))
            known++;
        if (!*known || ascii_to_lower(name.ptr[i]) != ascii_to_lower(*known++))
            return false;
    }
    return !*known;
}

static bool category_is_named(const char *category, Str name)
{
    const char major[] = {category[0], '\0'};
    bool cased = category[0] == 'L' && strchr("ult", category[1]);
    return names_match(name, category) || names_match(name, major) || (cased && names_match(name, "LC"));
}

static bool visit_runs(const uint32_t *runs, size_t count, const bool wanted[static 256], UnicodeRangeVisitor *visit,
                       void *context)
{
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        if (!wanted[run_value(runs[i])])
            continue;
        Rune first = run_first(runs[i]);
        while (i + 1 < count && wanted[run_value(runs[i + 1])])
            i++;
        visit(context, first, i + 1 < count ? run_first(runs[i + 1]) - 1 : RUNE_MAX);
        found = true;
    }
    return found;
}

bool unicode_visit_ranges(Str name, UnicodeRangeVisitor *visit, void *context)
{
    for (size_t i = 0; i < COUNT_OF(category_aliases); i++) {
        if (names_match(name, category_aliases[i].alias))
            name = str_from(category_aliases[i].name);
    }
    bool wanted[256] = {0};
    for (size_t i = 0; i < COUNT_OF(category_names); i++)
        wanted[i] = category_is_named(category_names[i], name);
    if (visit_runs(category_runs, COUNT_OF(category_runs), wanted, visit, context))
        return true;

    for (size_t i = 1; i < COUNT_OF(script_names); i++)  // The first stands for no script.
        wanted[i] = names_match(name, script_names[i]);
    return visit_runs(script_runs, COUNT_OF(script_runs), wanted, visit, context);
}
