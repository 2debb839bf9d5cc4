#include "lang/cel/cost.h"

CelCallEstimate cel_estimate_reading(const CelCallSite *site)
{
    return (CelCallEstimate){range_traverse(site->args[0].size)};
}

CelCallEstimate cel_estimate_reading_twice(const CelCallSite *site)
{
    return (CelCallEstimate){range_scale(site->args[0].size, 2 * CEL_TRAVERSAL_FACTOR)};
}

CelCallEstimate cel_estimate_copying(const CelCallSite *site)
{
    return (CelCallEstimate){range_traverse(site->args[0].size), true, site->args[0].size};
}

uint64_t cel_cost_reading(const CelCall *call)
{
    return cost_traverse(cel_arg_size(call, 0));
}

uint64_t cel_cost_reading_twice(const CelCall *call)
{
    return cost_traverse(2 * cel_arg_size(call, 0));
}

CelCallEstimate cel_estimate_matching(const CelCallSite *site)
{
    CelRange text = range_traverse(range_add(site->args[0].size, range_exactly(1)));
    return (CelCallEstimate){range_multiply(text, range_scale(site->args[1].size, CEL_PATTERN_FACTOR))};
}

uint64_t cel_cost_matching(const CelCall *call)
{
    return cost_traverse(cel_arg_size(call, 0) + 1) * ((cel_arg_size(call, 1) + 3) / 4);
}

uint64_t cel_cost_comparing(CelEval *eval, CelValue a, CelValue b)
{
    uint64_t size = cel_kind(b) == CEL_STRING ? cel_text_size(eval, b) : cel_size(eval, b);
    if (cel_kind(a) == CEL_STRING && cel_extra(a) >= 4 * size)  // It has no fewer code points, so spare the count.
        return cost_traverse(size);
    uint64_t other = cel_kind(a) == CEL_STRING ? cel_text_size(eval, a) : cel_size(eval, a);
    return cost_traverse(MIN(size, other));
}

static CelCallEstimate estimate_scan(const CelCallSite *site)
{
    const CelOperand *target = &site->args[0];
    if (target->type->kind != CEL_LIST)
        return cel_estimate_reading(site);
    CelRange each = range_exactly(1);
    CelKind item = target->type->params[0]->kind;
    if (item == CEL_STRING || item == CEL_BYTES)
        each = range_add(each, range_traverse(target->item_size));
    return (CelCallEstimate){range_multiply(target->size, each)};
}

static uint64_t scan_value(CelEval *eval, CelValue value)
{
    if (cel_kind(value) == CEL_STRING || cel_kind(value) == CEL_BYTES)
        return cost_floor((double)cel_extra(value) * CEL_TRAVERSAL_FACTOR);
    if ((cel_kind(value) != CEL_LIST && cel_kind(value) != CEL_MAP) || !cel_descend(eval))
        return 1;
    uint64_t cost = 0;
    CelEntry entry;
    for (size_t i = 0; cel_kind(value) == CEL_LIST && i < cel_list_len(value) && cel_spend(eval, 1); i++)
        cost += scan_value(eval, cel_list_item(eval, value, i));
    for (size_t at = 0; cel_kind(value) == CEL_MAP && cel_map_next(eval, value, &at, &entry) && cel_spend(eval, 1);)
        cost += scan_value(eval, entry.key) + scan_value(eval, entry.value);
    cel_ascend(eval);
    return cost;
}

static uint64_t cost_scan(const CelCall *call)
{
    return scan_value(call->eval, call->args[0]);
}

const CelCost cel_scan_cost = {estimate_scan, cost_scan, .by_name = true};
