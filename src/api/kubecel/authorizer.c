// The authorizer of admission policies. Only a live server can answer it, so no value of these types is ever made: the
// rows are here to be checked and priced.
#include "api/kubecel/kubecel.h"
#include "api/kubecel/libraries.h"

enum { CHECK_COST = 350000, COST_PER_REQUIREMENT = 50 };

static const CelOpaqueClass check_class = {.compared_size = 1};

// clang-format off
#define CHECK_TYPE(last_name) {CEL_OPAQUE, .name = STR_INIT("kubernetes.authorization." last_name), .opaque = &check_class}
// clang-format on

const CelType kubecel_authorizer_type = CHECK_TYPE("Authorizer");
const CelType kubecel_resource_check_type = CHECK_TYPE("ResourceCheck");
static const CelType path_check_type = CHECK_TYPE("PathCheck");
static const CelType group_check_type = CHECK_TYPE("GroupCheck");
static const CelType decision_type = CHECK_TYPE("Decision");

static CelCallEstimate estimate_check(const CelCallSite *site)
{
    (void)site;
    return (CelCallEstimate){range_exactly(CHECK_COST)};
}

// A requirement takes at least two characters.
static CelCallEstimate estimate_selector(const CelCallSite *site)
{
    CelRange size = site->args[1].size, requirements = range_scale(range_scale(size, 0.5), COST_PER_REQUIREMENT);
    return (CelCallEstimate){range_add(range_exactly(CEL_LIST_COST), range_add(range_traverse(size), requirements))};
}

static const CelCost check_cost = {estimate_check};
static const CelCost selector_cost = {estimate_selector};

static const CelOverload checks[] = {
    {"path", "Authorizer.(string) PathCheck"},
    {"group", "Authorizer.(string) GroupCheck"},
    {"serviceAccount", "Authorizer.(string, string) Authorizer"},
    {"resource", "GroupCheck.(string) ResourceCheck"},
    {"subresource", "ResourceCheck.(string) ResourceCheck"},
    {"namespace", "ResourceCheck.(string) ResourceCheck"},
    {"name", "ResourceCheck.(string) ResourceCheck"},
    {"check", "PathCheck.(string) Decision", NULL, &check_cost},
    {"check", "ResourceCheck.(string) Decision", NULL, &check_cost},
    {"allowed", "Decision.() bool"},
    {"reason", "Decision.() string"},
    {"errored", "Decision.() bool"},
    {"error", "Decision.() string"},
    {0},
};

static const CelOverload selectors[] = {
    {"fieldSelector", "ResourceCheck.(string) ResourceCheck", NULL, &selector_cost},
    {"labelSelector", "ResourceCheck.(string) ResourceCheck", NULL, &selector_cost},
    {0},
};

void kubecel_add_authorizer(CelEnv *env, int release)
{
    static const CelLibrary check_library = {
        checks,
        .types = {&kubecel_authorizer_type, &kubecel_resource_check_type, &path_check_type, &group_check_type,
                  &decision_type},
    };
    cel_env_add(env, &check_library);
    if (release == 0 || release >= RELEASE(1, 32))
        cel_env_add(env, &(CelLibrary){selectors});
}
