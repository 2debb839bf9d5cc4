// Optional values.
#include "core/gostd/time.h"
#include "lang/cel/library.h"
#include "lang/cel/print.h"

static CelValue of(const CelCall *call)
{
    return cel_some(call->eval, call->args[0]);
}

static CelValue none(const CelCall *call)
{
    (void)call;
    return cel_none();
}

// The server's schema-aware lists and maps do not say whether they are empty, and so never are.
static bool is_zero(CelValue value)
{
    switch (cel_kind(value)) {
    case CEL_NULL:
        return true;
    case CEL_DOUBLE:
        return value.number == 0;
    case CEL_STRING:
    case CEL_BYTES:
        return cel_extra(value) == 0;
    case CEL_TIMESTAMP:
        return value.integer == TIME_GO_ZERO.seconds && cel_nanos(value) == 0;
    case CEL_LIST:
    case CEL_MAP:
        return !cel_is_typed_view(value) &&
               (cel_kind(value) == CEL_LIST ? cel_list_len(value) : cel_map_len(value)) == 0;
    default:
        return cel_kind(value) <= CEL_DURATION && value.integer == 0;
    }
}

static CelValue of_non_zero(const CelCall *call)
{
    return is_zero(call->args[0]) ? cel_none() : of(call);
}

static CelValue has_value(const CelCall *call)
{
    return cel_bool(call->args[0].items != NULL);
}

static CelValue value_of(const CelCall *call)
{
    return call->args[0].items ? *call->args[0].items : cel_error(call->eval, "optional.none() dereference");
}

static CelValue first(const CelCall *call)
{
    CelValue list = call->args[0];
    return cel_list_len(list) > 0 ? cel_some(call->eval, cel_list_item(call->eval, list, 0)) : cel_none();
}

static CelValue last(const CelCall *call)
{
    size_t len = cel_list_len(call->args[0]);
    return len > 0 ? cel_some(call->eval, cel_list_item(call->eval, call->args[0], len - 1)) : cel_none();
}

static CelValue unwrap(const CelCall *call)
{
    size_t len = cel_list_len(call->args[0]), kept = 0;
    CelValue *items = cel_allocate(call->eval, len, sizeof *items);
    for (size_t i = 0; items && i < len; i++) {
        CelValue item = cel_list_item(call->eval, call->args[0], i);
        if (cel_kind(item) != CEL_OPTIONAL)
            return cel_error(call->eval, "value %s is not optional", cel_go_text(call->eval, item));
        if (item.items)
            items[kept++] = *item.items;
    }
    return cel_list(items, kept);
}

static const CelOverload optionals[] = {
    {"optional.of", "(A) optional_type(A)", of},
    {"optional.ofNonZeroValue", "(A) optional_type(A)", of_non_zero},
    {"optional.none", "() optional_type(A)", none},
    {"hasValue", "optional_type(A).() bool", has_value},
    {"value", "optional_type(A).() A", value_of},
    {"or", "optional_type(A).(optional_type(A)) optional_type(A)", NULL, NULL, CEL_FALLBACK},
    {"orValue", "optional_type(A).(A) A", NULL, NULL, CEL_FALLBACK},
    {"_[?_]", "(list(A), int) optional_type(A)"},
    {"_[?_]", "(optional_type(list(A)), int) optional_type(A)"},
    {"_[?_]", "(map(A, B), A) optional_type(B)"},
    {"_[?_]", "(optional_type(map(A, B)), A) optional_type(B)"},
    {"_[_]", "(optional_type(list(A)), int) optional_type(A)"},
    {"_[_]", "(optional_type(map(A, B)), A) optional_type(B)"},
    {0},
};

static const CelOverload optional_lists[] = {
    {"first", "list(A).() optional_type(A)", first},
    {"last", "list(A).() optional_type(A)", last},
    {"optional.unwrap", "(list(optional_type(A))) list(A)", unwrap},
    {"unwrapOpt", "list(optional_type(A)).() list(A)", unwrap},
    {0},
};

const CelLibrary cel_optional_library = {optionals, CEL_OPTIONAL_SYNTAX};
const CelLibrary cel_optional_lists_library = {optional_lists};
