#include "app/cli/cost_options.h"

#define AT_LIMIT(limit) offsetof(CostLimitSettings, of[limit])

const Option cost_limit_options[] = {
    {"cel-call-limit", 0, OPTION_LIST, AT_LIMIT(LIMIT_CALL), "[CRD=]N", "what one CEL rule may cost to run (1000000)"},
    {"cel-request-limit", 0, OPTION_LIST, AT_LIMIT(LIMIT_REQUEST), "[CRD=]N",
     "what an object's rules may cost together (10000000)"},
    {"cel-rule-limit", 0, OPTION_LIST, AT_LIMIT(LIMIT_RULE), "[CRD=]N", "what one rule may be estimated at (10000000)"},
    {"cel-schema-limit", 0, OPTION_LIST, AT_LIMIT(LIMIT_SCHEMA), "[CRD=]N",
     "what a schema's rules may be estimated at (100000000)"},
    {0},
};
