#include "lang/sprig/library.h"

// Other names for the same function. Most "must" forms are among them, since a panic and an error end a template alike.
static const struct {
    char alias[20], name[16];
} aliases[] = {
    {"biggest", "max"},
    {"date_in_zone", "dateInZone"},
    {"date_modify", "dateModify"},
    {"must_date_modify", "mustDateModify"},
    {"mustAppend", "append"},
    {"mustChunk", "chunk"},
    {"mustCompact", "compact"},
    {"mustDeepCopy", "deepCopy"},
    {"mustFirst", "first"},
    {"mustHas", "has"},
    {"mustInitial", "initial"},
    {"mustLast", "last"},
    {"mustMerge", "merge"},
    {"mustMergeOverwrite", "mergeOverwrite"},
    {"mustPrepend", "prepend"},
    {"mustPush", "append"},
    {"mustRest", "rest"},
    {"mustReverse", "reverse"},
    {"mustSlice", "slice"},
    {"mustToRawJson", "toRawJson"},
    {"mustUniq", "uniq"},
    {"mustWithout", "without"},
    {"osBase", "base"},
    {"osClean", "clean"},
    {"osDir", "dir"},
    {"osExt", "ext"},
    {"osIsAbs", "isAbs"},
    {"push", "append"},
    {"trimall", "trimAll"},
    {"tuple", "list"},
};

void sprig_add_functions(TmplSet *set)
{
    static const TmplFunction *const families[] = {
        sprig_string_functions, sprig_word_functions,  sprig_number_functions,   sprig_list_functions,
        sprig_dict_functions,   sprig_value_functions, sprig_encoding_functions, sprig_location_functions,
        sprig_regex_functions,  sprig_date_functions,  sprig_version_functions,  sprig_random_functions,
        sprig_crypto_functions,
    };
    for (size_t i = 0; i < COUNT_OF(families); i++)
        tmpl_set_add_functions(set, families[i]);
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        tmpl_set_add_function_as(set, str_from(aliases[i].alias), tmpl_set_function(set, str_from(aliases[i].name)));
}
