// Quantities.
#include "api/kube/quantity.h"

#include "api/kubecel/libraries.h"

typedef struct {
    Quantity amount;
    bool computed;  // by add or sub. Upstream's == does not recognise such a value on its right.
} QuantityValue;

// The amount of a quantity, or of an int.
static Quantity amount_of(CelValue value)
{
    return value.head == CEL_INT ? quantity_from_int(value.integer) : ((const QuantityValue *)value.opaque)->amount;
}

static CelValue quantities_equal(CelEval *eval, CelValue a, CelValue b)
{
    (void)eval;
    if (!kubecel_same_type(a, b) || ((const QuantityValue *)b.opaque)->computed)
        return cel_no_overload();
    return cel_bool(quantity_compare(amount_of(a), amount_of(b)) == 0);
}

static void write_quantity(Buf *out, const void *value)
{
    buf_add_c(out, "quantity(\"");
    quantity_add_text(out, ((const QuantityValue *)value)->amount);
    buf_add_c(out, "\")");
}

static const CelOpaqueClass quantity_class = {quantities_equal, write_quantity, .compared_size = 1};
static const CelType quantity_type = {CEL_OPAQUE, .name = STR_INIT("kubernetes.Quantity"), .opaque = &quantity_class};

static CelValue new_quantity(const CelCall *call, QuantityValue value)
{
    return cel_opaque(call->eval, &quantity_type, &value, sizeof value);
}

static CelValue to_quantity(const CelCall *call)
{
    Quantity amount;
    Error err;
    if (!quantity_parse(cel_arg_text(call, 0), &amount, &err))
        return cel_error(call->eval, "%s", err.message);
    return new_quantity(call, (QuantityValue){amount});
}

static CelValue is_quantity(const CelCall *call)
{
    return cel_bool(quantity_parse(cel_arg_text(call, 0), &(Quantity){0}, NULL));
}

static CelValue sign(const CelCall *call)
{
    return cel_int(quantity_sign(amount_of(call->args[0])));
}

static CelValue compare_to(const CelCall *call)
{
    int order = quantity_compare(amount_of(call->args[0]), amount_of(call->args[1]));
    return cel_int((order > 0) - (order < 0));
}

static CelValue is_greater_than(const CelCall *call)
{
    return cel_bool(compare_to(call).integer > 0);
}

static CelValue is_less_than(const CelCall *call)
{
    return cel_bool(compare_to(call).integer < 0);
}

static CelValue as_float(const CelCall *call)
{
    return cel_double(quantity_as_double(amount_of(call->args[0])));
}

static CelValue is_integer(const CelCall *call)
{
    return cel_bool(quantity_as_int(amount_of(call->args[0]), &(int64_t){0}));
}

static CelValue as_integer(const CelCall *call)
{
    int64_t value;
    return quantity_as_int(amount_of(call->args[0]), &value) ? cel_int(value)
                                                             : cel_error(call->eval, "cannot convert value to integer");
}

static CelValue add(const CelCall *call)
{
    return new_quantity(call, (QuantityValue){quantity_sum(amount_of(call->args[0]), amount_of(call->args[1])), true});
}

static CelValue subtract(const CelCall *call)
{
    Quantity negated = quantity_negated(amount_of(call->args[1]));
    return new_quantity(call, (QuantityValue){quantity_sum(amount_of(call->args[0]), negated), true});
}

static const CelOverload quantities[] = {
    {"quantity", "(string) Quantity", to_quantity, &kubecel_parsing_cost},
    {"isQuantity", "(string) bool", is_quantity, &kubecel_parsing_cost},
    {"sign", "(Quantity) int", sign},
    {"compareTo", "Quantity.(Quantity) int", compare_to},
    {"isGreaterThan", "Quantity.(Quantity) bool", is_greater_than},
    {"isLessThan", "Quantity.(Quantity) bool", is_less_than},
    {"asApproximateFloat", "Quantity.() double", as_float},
    {"isInteger", "Quantity.() bool", is_integer},
    {"asInteger", "Quantity.() int", as_integer},
    {"add", "Quantity.(Quantity) Quantity", add},
    {"add", "Quantity.(int) Quantity", add},
    {"sub", "Quantity.(Quantity) Quantity", subtract},
    {"sub", "Quantity.(int) Quantity", subtract},
    {0},
};

const CelLibrary kubecel_quantity_library = {quantities, .types = {&quantity_type}};
