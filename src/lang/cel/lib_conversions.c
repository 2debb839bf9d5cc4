// Conversions between types.
#include <math.h>

#include "core/gostd/strconv.h"
#include "lang/cel/cost.h"

static CelValue unchanged(const CelCall *call)
{
    return call->args[0];
}

static CelValue type_of(const CelCall *call)
{
    return cel_of_text(CEL_TYPE, cel_type_name(call->args[0]));
}

static CelValue parsed(const CelCall *call, ParseStatus status, CelValue value)
{
    if (status == PARSE_OK)
        return value;
    return cel_error(call->eval, "type conversion error from 'string' to '%.*s'", STR_ARG(cel_type_name(value)));
}

static CelValue from_string(const CelCall *call)
{
    Str text = cel_arg_text(call, 0);
    CelValue value = {call->signature->result->kind};
    bool truth = false;
    ParseStatus status;
    cel_spend(call->eval, text.len);
    if (value.head == CEL_INT)
        status = strconv_parse_int(text, 10, &value.integer);
    else if (value.head == CEL_UINT)
        status = strconv_parse_uint(text, 10, &value.natural);
    else if (value.head == CEL_DOUBLE)
        status = strconv_parse_float(text, &value.number);
    else
        status = strconv_parse_bool(text, &truth);
    return parsed(call, status, value.head == CEL_BOOL ? cel_bool(truth) : value);
}

static CelValue truncated(CelValue number)
{
    return number.head == CEL_DOUBLE ? cel_double(trunc(number.number)) : number;
}

static CelValue number_to_int(const CelCall *call)
{
    int64_t value;
    if (cel_exact_int(truncated(call->args[0]), &value))
        return cel_int(value);
    return cel_error(call->eval, "%sinteger overflow", call->args[0].head == CEL_UINT ? "unsigned " : "");
}

static CelValue number_to_uint(const CelCall *call)
{
    uint64_t value;
    bool negative = call->args[0].head == CEL_DOUBLE && call->args[0].number < 0;
    if (!negative && cel_exact_uint(truncated(call->args[0]), &value))
        return cel_uint(value);
    return cel_error(call->eval, "unsigned integer overflow");
}

static CelValue integer_to_double(const CelCall *call)
{
    CelValue value = call->args[0];
    return cel_double(value.head == CEL_INT ? (double)value.integer : (double)value.natural);
}

// A duration's nanoseconds, or a timestamp's seconds.
static CelValue time_to_int(const CelCall *call)
{
    return cel_int(call->args[0].integer);
}

CelValue cel_to_string(CelEval *eval, CelValue value)
{
    Buf text = {.arena = eval->arena};
    switch (cel_kind(value)) {
    case CEL_BOOL:
        return cel_string(value.integer ? STR("true") : STR("false"));
    case CEL_INT:
        buf_add_int(&text, value.integer);
        break;
    case CEL_UINT:
        buf_add_uint(&text, value.natural);
        break;
    case CEL_DOUBLE:
        strconv_add_float(&text, value.number, 'g', -1, 64);
        break;
    case CEL_BYTES:
        if (!cel_spend(eval, cel_extra(value) / 16) || !utf8_is_valid(cel_text(value)))
            return cel_error(eval, "invalid UTF-8 in bytes, cannot convert to string");
        return cel_string(cel_text(value));
    case CEL_STRING:
    case CEL_TYPE:
        return cel_string(cel_text(value));
    case CEL_DURATION:
    case CEL_TIMESTAMP:
        cel_write_time(&text, value);
        break;
    default:
        return cel_no_overload();
    }
    return cel_string(buf_str(&text));
}

static CelValue to_string(const CelCall *call)
{
    return cel_to_string(call->eval, call->args[0]);
}

static CelValue string_to_bytes(const CelCall *call)
{
    return cel_of_text(CEL_BYTES, cel_arg_text(call, 0));
}

// A code point takes up to four bytes. Upstream lets the product wrap.
static CelCallEstimate estimate_encoding(const CelCallSite *site)
{
    CelRange size = site->args[0].size;
    return (CelCallEstimate){range_traverse(size), true, {size.min, size.max * 4}};
}

static CelCallEstimate estimate_decoding(const CelCallSite *site)
{
    CelRange size = site->args[0].size;
    return (CelCallEstimate){range_traverse(size), true, {size.min / 4, size.max}};
}

static const CelCost encoding_cost = {estimate_encoding, cel_cost_reading};
static const CelCost decoding_cost = {estimate_decoding, cel_cost_reading};

static const CelOverload conversions[] = {
    {"dyn", "(A) dyn", unchanged, NULL, CEL_CONVERSION},
    {"type", "(A) type(A)", type_of, NULL, CEL_CONVERSION},
    {"bool", "(bool) bool", unchanged, NULL, CEL_CONVERSION},
    {"bool", "(string) bool", from_string, NULL, CEL_CONVERSION},
    {"bytes", "(bytes) bytes", unchanged, NULL, CEL_CONVERSION},
    {"bytes", "(string) bytes", string_to_bytes, &encoding_cost, CEL_CONVERSION},
    {"double", "(double) double", unchanged, NULL, CEL_CONVERSION},
    {"double", "(int) double", integer_to_double, NULL, CEL_CONVERSION},
    {"double", "(string) double", from_string, NULL, CEL_CONVERSION},
    {"double", "(uint) double", integer_to_double, NULL, CEL_CONVERSION},
    {"int", "(int) int", unchanged, NULL, CEL_CONVERSION},
    {"int", "(double) int", number_to_int, NULL, CEL_CONVERSION},
    {"int", "(duration) int", time_to_int, NULL, CEL_CONVERSION},
    {"int", "(string) int", from_string, NULL, CEL_CONVERSION},
    {"int", "(timestamp) int", time_to_int, NULL, CEL_CONVERSION},
    {"int", "(uint) int", number_to_int, NULL, CEL_CONVERSION},
    {"uint", "(uint) uint", unchanged, NULL, CEL_CONVERSION},
    {"uint", "(double) uint", number_to_uint, NULL, CEL_CONVERSION},
    {"uint", "(int) uint", number_to_uint, NULL, CEL_CONVERSION},
    {"uint", "(string) uint", from_string, NULL, CEL_CONVERSION},
    {"string", "(string) string", unchanged, NULL, CEL_CONVERSION},
    {"string", "(bool) string", to_string, NULL, CEL_CONVERSION},
    {"string", "(bytes) string", to_string, &decoding_cost, CEL_CONVERSION},
    {"string", "(double) string", to_string, NULL, CEL_CONVERSION},
    {"string", "(duration) string", to_string, NULL, CEL_CONVERSION},
    {"string", "(int) string", to_string, NULL, CEL_CONVERSION},
    {"string", "(timestamp) string", to_string, NULL, CEL_CONVERSION},
    {"string", "(uint) string", to_string, NULL, CEL_CONVERSION},
    {"duration", "(duration) duration", unchanged, NULL, CEL_CONVERSION},
    {"timestamp", "(timestamp) timestamp", unchanged, NULL, CEL_CONVERSION},
    {0},
};

const CelLibrary cel_conversions_library = {conversions};
