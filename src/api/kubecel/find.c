// Finding the matches of a regular expression.
#include "api/kubecel/libraries.h"

static CelValue find_matches(const CelCall *call, int64_t limit)
{
    AUTO_ARENA Arena scratch = {0};
    Error err;
    const Regex *pattern = cel_call_pattern(call, &scratch, &err);
    if (!pattern)
        return cel_error(call->eval, "Illegal regex: %s", err.message);
    RegexScan scan = regex_scan(&scratch, pattern, cel_arg_text(call, 0));
    cel_spend(call->eval, scratch.reserved / 16);
    scan.budget = call->eval->effort;
    StrList found = {0};
    while ((int64_t)found.len != limit && regex_next(&scan))
        VEC_PUSH(&scratch, &found, scan.groups[0]);
    call->eval->effort = scan.budget;
    return cel_string_list(call->eval, found);
}

static CelValue find(const CelCall *call)
{
    CelValue found = find_matches(call, 1);
    if (cel_kind(found) != CEL_LIST)
        return found;
    return cel_list_len(found) > 0 ? found.items[0] : cel_string(STR(""));
}

static CelValue find_all(const CelCall *call)
{
    return find_matches(call, call->count == 3 ? call->args[2].integer : -1);
}

static CelCallEstimate estimate_finding(const CelCallSite *site)
{
    return (CelCallEstimate){cel_estimate_matching(site).cost, true, {0, site->args[0].size.max}};
}

static const CelCost finding_cost = {estimate_finding, cel_cost_matching, .by_name = true};

static const CelOverload finding[] = {
    {"find", "string.(string) string", find, &finding_cost, CEL_TAKES_PATTERN},
    {"findAll", "string.(string) list(string)", find_all, &finding_cost, CEL_TAKES_PATTERN},
    {"findAll", "string.(string, int) list(string)", find_all, &finding_cost, CEL_TAKES_PATTERN},
    {0},
};

const CelLibrary kubecel_regex_library = {finding};
