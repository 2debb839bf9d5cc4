// Functions of any value: conversions, defaults and questions about types.
#include <math.h>

#include "core/gostd/strconv.h"
#include "lang/sprig/library.h"

enum { TYPE, KIND };
enum { ALL, ANY };

Str sprig_to_string(TmplCall *call, TmplValue value)
{
    if (tmpl_kind(value) == TMPL_STRING || tmpl_kind(value) == TMPL_BYTES)
        return value.string;
    AUTO_BUF Buf text = {0};
    tmpl_add_printed(call, &text, value);
    if (call->failed || text.len < KIB(64))
        return str_copy(call->arena, call->failed ? STR("") : buf_str(&text));

    // A chart that miscounts the arguments of `dict` makes a key of its whole context, and does so again and again.
    MapEntry *kept = map_entry(call->arena, tmpl_kept(call, STR("long texts")), buf_str(&text));
    if (!kept->number++)
        kept->key = str_copy(call->arena, buf_str(&text));
    return tmpl_allow_steps(call, text.len / 256) ? kept->key : STR("");
}

TmplValue sprig_to_strings(TmplCall *call, TmplValue value)
{
    if (value.type == &tmpl_string_list_type)
        return value;
    if (tmpl_kind(value) != TMPL_LIST && tmpl_kind(value) != TMPL_BYTES)
        value = tmpl_list_of(call->arena, &value, 1);
    size_t count = tmpl_allow_list(call, tmpl_length(value)) ? tmpl_length(value) : 0;
    TmplValue strings = {&tmpl_string_list_type, .list = {ARENA_NEW(call->arena, TmplValue, count), 0}};
    for (size_t i = 0; i < count && tmpl_allow_steps(call, 1); i++)
        if (!tmpl_is_nothing(tmpl_item(value, i)))
            strings.list.items[strings.list.len++] = tmpl_string(sprig_to_string(call, tmpl_item(value, i)));
    return strings;
}

// "1.00" is read as "1", but "1.5" is no integer.
static int64_t string_to_int(Str text)
{
    Str whole = str_trim_right(text, "0");
    if (whole.len < text.len && str_has_suffix(whole, STR(".")))
        text = str_trim_suffix(whole, STR("."));
    int64_t integer;
    return strconv_parse_int(text, 0, &integer) == PARSE_OK ? integer : 0;
}

int64_t sprig_to_int(TmplValue value)
{
    switch (tmpl_kind(value)) {
    case TMPL_BOOL:
        return value.boolean;
    case TMPL_INT:
    case TMPL_UINT:
        return value.integer;
    case TMPL_FLOAT:
        return fabs(value.number) < 0x1p63 ? (int64_t)value.number : INT64_MIN;  // as Go on x86-64
    case TMPL_STRING:
        return string_to_int(value.string);
    default:
        return 0;
    }
}

double sprig_to_float(TmplValue value)
{
    double number;
    switch (tmpl_kind(value)) {
    case TMPL_FLOAT:
        return value.number;
    case TMPL_UINT:
        return (double)value.natural;
    case TMPL_STRING:
        return strconv_parse_float(value.string, &number) == PARSE_OK ? number : 0;
    default:
        return (double)sprig_to_int(value);
    }
}

bool sprig_is_empty(TmplValue value)
{
    return !tmpl_is_true(value);
}

static TmplValue copy_value(TmplCall *call, TmplValue value, size_t depth)
{
    if (depth > TMPL_VALUE_DEPTH_LIMIT)
        return tmpl_fail(call, "the value contains itself");
    if (tmpl_kind(value) == TMPL_LIST && value.list.items && tmpl_allow_steps(call, value.list.len + 1)) {
        value.list = tmpl_list_of(call->arena, value.list.items, value.list.len).list;
        FOR_EACH (item, &value.list)
            *item = copy_value(call, *item, depth + 1);
    } else if (tmpl_kind(value) == TMPL_MAP && value.map && tmpl_allow_steps(call, value.map->len + 1)) {
        value.map = tmpl_map_copy(call->arena, value.map);
        FOR_EACH (entry, value.map)
            entry->value = copy_value(call, entry->value, depth + 1);
    }
    return value;
}

TmplValue sprig_deep_copy(TmplCall *call, TmplValue value)
{
    return copy_value(call, value, 0);
}

static TmplValue deep_copy(TmplCall *call)
{
    if (tmpl_is_nothing(call->args[0]))
        return tmpl_fail(call, "reflect: call of reflect.Value.Type on zero Value");
    return sprig_deep_copy(call, call->args[0]);
}

static TmplValue deep_equal(TmplCall *call)
{
    return tmpl_bool(tmpl_deep_equal(call, call->args[0], call->args[1]));
}

static TmplValue to_string(TmplCall *call)
{
    return tmpl_string(sprig_to_string(call, call->args[0]));
}

static TmplValue to_strings(TmplCall *call)
{
    return sprig_to_strings(call, call->args[0]);
}

static TmplValue to_int(TmplCall *call)
{
    return tmpl_int(sprig_to_int(call->args[0]));
}

static TmplValue to_int64(TmplCall *call)
{
    return tmpl_int64(sprig_to_int(call->args[0]));
}

static TmplValue to_float(TmplCall *call)
{
    return tmpl_float(sprig_to_float(call->args[0]));
}

static TmplValue from_decimal_digits(TmplCall *call)
{
    int64_t integer;
    strconv_parse_int(call->args[0].string, 10, &integer);
    return tmpl_int(integer);
}

static TmplValue from_octal_digits(TmplCall *call)
{
    int64_t integer;
    return tmpl_int64(strconv_parse_int(sprig_to_string(call, call->args[0]), 8, &integer) == PARSE_OK ? integer : 0);
}

static TmplValue or_default(TmplCall *call)
{
    return call->args[call->count > 1 && !sprig_is_empty(call->args[1])];
}

static TmplValue is_empty(TmplCall *call)
{
    return tmpl_bool(sprig_is_empty(call->args[0]));
}

static TmplValue coalesce(TmplCall *call)
{
    for (size_t i = 0; i < call->count; i++)
        if (!sprig_is_empty(call->args[i]))
            return call->args[i];
    return tmpl_nil();
}

static TmplValue quantify(TmplCall *call)
{
    size_t filled = 0;
    for (size_t i = 0; i < call->count; i++)
        filled += !sprig_is_empty(call->args[i]);
    return tmpl_bool(call_variant(call) == ALL ? filled == call->count : filled > 0);
}

static TmplValue ternary(TmplCall *call)
{
    return call->args[!call->args[2].boolean];
}

static TmplValue fail(TmplCall *call)
{
    return tmpl_fail_with(call, call->args[0].string);
}

static TmplValue name_of(TmplCall *call)
{
    TmplValue value = call->args[call->count - 1];
    return tmpl_string(str_from(call_variant(call) == TYPE ? tmpl_type_name(value) : tmpl_kind_name(value)));
}

static TmplValue has_name(TmplCall *call)
{
    return tmpl_bool(str_eq(call->args[0].string, name_of(call).string));
}

static TmplValue has_name_like(TmplCall *call)
{
    Str name = name_of(call).string;
    return tmpl_bool(str_eq(call->args[0].string, name) ||
                     str_eq(call->args[0].string, str_trim_prefix(name, STR("*"))));
}

const TmplFunction sprig_value_functions[] = {
    {"all", quantify, {ARG_ANY, ARG_MORE}, ALL},
    {"any", quantify, {ARG_ANY, ARG_MORE}, ANY},
    {"atoi", from_decimal_digits, {ARG_STRING}},
    {"coalesce", coalesce, {ARG_ANY, ARG_MORE}},
    {"deepCopy", deep_copy, {ARG_ANY}},
    {"deepEqual", deep_equal, {ARG_ANY, ARG_ANY}},
    {"default", or_default, {ARG_ANY, ARG_ANY, ARG_MORE}},
    {"empty", is_empty, {ARG_ANY}},
    {"fail", fail, {ARG_STRING}},
    {"float64", to_float, {ARG_ANY}},
    {"int", to_int, {ARG_ANY}},
    {"int64", to_int64, {ARG_ANY}},
    {"kindIs", has_name, {ARG_STRING, ARG_ANY}, KIND},
    {"kindOf", name_of, {ARG_ANY}, KIND},
    {"ternary", ternary, {ARG_ANY, ARG_ANY, ARG_BOOL}},
    {"toDecimal", from_octal_digits, {ARG_ANY}},
    {"toString", to_string, {ARG_ANY}},
    {"toStrings", to_strings, {ARG_ANY}},
    {"typeIs", has_name, {ARG_STRING, ARG_ANY}, TYPE},
    {"typeIsLike", has_name_like, {ARG_STRING, ARG_ANY}, TYPE},
    {"typeOf", name_of, {ARG_ANY}, TYPE},
    {0},
};
