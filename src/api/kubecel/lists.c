// Kubernetes' functions on lists.
#include "api/kubecel/libraries.h"

static CelValue unusable(CelValue item)
{
    return cel_is_error(item) ? item : cel_no_overload();
}

static bool is_ordered_as(CelValue a, CelValue b, int order)
{
    CelValue found = cel_compare(a, b);
    return found.head == CEL_INT && found.integer == order;
}

static CelValue is_sorted(const CelCall *call)
{
    CelValue previous = cel_null();
    for (size_t i = 0; i < cel_list_len(call->args[0]); i++) {
        CelValue item = cel_list_item(call->eval, call->args[0], i);
        if (!cel_is_ordered(item))
            return unusable(item);
        if (i > 0 && is_ordered_as(previous, item, 1))
            return cel_bool(false);
        previous = item;
    }
    return cel_bool(true);
}

static CelValue sum(const CelCall *call)
{
    CelValue total = {call->signature->result->kind};
    for (size_t i = 0; i < cel_list_len(call->args[0]) && !cel_is_error(total); i++)
        total = cel_add(call->eval, total, cel_list_item(call->eval, call->args[0], i));
    return total;
}

static CelValue extreme(const CelCall *call, int direction)
{
    if (cel_list_len(call->args[0]) == 0)
        return cel_error(call->eval, "%s called on empty list", call->signature->row->name);
    CelValue best = cel_null();
    for (size_t i = 0; i < cel_list_len(call->args[0]); i++) {
        CelValue item = cel_list_item(call->eval, call->args[0], i);
        if (!cel_is_ordered(item))
            return unusable(item);
        if (i == 0 || is_ordered_as(item, best, direction))
            best = item;
    }
    return best;
}

static CelValue least(const CelCall *call)
{
    return extreme(call, -1);
}

static CelValue greatest(const CelCall *call)
{
    return extreme(call, 1);
}

static CelValue search(const CelCall *call, bool backwards)
{
    size_t len = cel_list_len(call->args[0]);
    for (size_t i = 0; i < len; i++) {
        size_t at = backwards ? len - 1 - i : i;
        if (cel_is_true(cel_equal(call->eval, cel_list_item(call->eval, call->args[0], at), call->args[1])))
            return cel_int((int64_t)at);
    }
    return cel_int(-1);
}

static CelValue index_of(const CelCall *call)
{
    return search(call, false);
}

static CelValue last_index_of(const CelCall *call)
{
    return search(call, true);
}

// clang-format off
#define ORDERED(type) \
    {"isSorted", "list(" type ").() bool", is_sorted, &cel_scan_cost}, \
    {"min", "list(" type ").() " type, least, &cel_scan_cost}, \
    {"max", "list(" type ").() " type, greatest, &cel_scan_cost}
// clang-format on

static const CelOverload lists[] = {
    ORDERED("int"),
    ORDERED("uint"),
    ORDERED("double"),
    ORDERED("bool"),
    ORDERED("duration"),
    ORDERED("timestamp"),
    ORDERED("string"),
    ORDERED("bytes"),
    {"sum", "list(int).() int", sum, &cel_scan_cost},
    {"sum", "list(uint).() uint", sum, &cel_scan_cost},
    {"sum", "list(double).() double", sum, &cel_scan_cost},
    {"sum", "list(duration).() duration", sum, &cel_scan_cost},
    {"indexOf", "list(A).(A) int", index_of, &cel_scan_cost},
    {"lastIndexOf", "list(A).(A) int", last_index_of, &cel_scan_cost},
    {0},
};

const CelLibrary kubecel_lists_library = {lists};
