#include "api/kubecel/kubecel.h"

#include "api/kubecel/libraries.h"

const CelCost kubecel_parsing_cost = {cel_estimate_reading, cel_cost_reading, .by_name = true};

// In order of release.
static const struct {
    int release;
    const CelLibrary *library;
} offers[] = {
    {0, &kubecel_lists_library},
    {0, &kubecel_regex_library},
    {0, &kubecel_url_library},
    {0, &cel_strings_library},
    {RELEASE(1, 29), &cel_optional_library},
    {RELEASE(1, 29), &cel_mixed_ordering_library},
    {RELEASE(1, 29), &kubecel_quantity_library},
    {RELEASE(1, 30), &cel_format_library},
    {RELEASE(1, 30), &cel_sets_library},
    {RELEASE(1, 31), &kubecel_network_library},
    {RELEASE(1, 32), &kubecel_format_library},
    {RELEASE(1, 33), &cel_two_variable_library},
    {RELEASE(1, 33), &cel_optional_lists_library},
    {RELEASE(1, 34), &kubecel_semver_library},
    {RELEASE(1, 35), &cel_lists_library},
};

CelEnv *kubecel_env_new(Arena *arena, int release)
{
    CelEnv *env = cel_env_new(arena);
    for (size_t i = 0; i < COUNT_OF(offers) && (release == 0 || offers[i].release <= release); i++)
        cel_env_add(env, offers[i].library);
    env->features |= CEL_CHECK_HOMOGENEITY | (release == 0 || release >= RELEASE(1, 30) ? CEL_CHECK_LITERALS : 0);
    return env;
}

CelEnv *kubecel_extended_env_new(Arena *arena)
{
    CelEnv *env = kubecel_env_new(arena, 0);
    env->features &= ~(unsigned)(CEL_CHECK_HOMOGENEITY | CEL_CHECK_LITERALS);
    cel_env_add(env, &cel_extended_library);
    return env;
}

static bool compiles_in(Arena *scratch, CelSource source, const CelEnv *env)
{
    source.env = env;
    return cel_compile(scratch, &source, &(CelProblem){0}) != NULL;
}

// Trying the expression on later releases covers functions, overloads, macros and syntax alike.
static Str hint_by_release(Arena *arena, const CelSource *source, int release)
{
    AUTO_ARENA Arena scratch = {0};
    CelEnv *extended = kubecel_extended_env_new(&scratch);
    extended->features |= source->env->features;
    if (!compiles_in(&scratch, *source, extended))
        return STR("");
    for (int later = release + 1; release > 0 && later <= offers[COUNT_OF(offers) - 1].release; later++)
        if (compiles_in(&scratch, *source, kubecel_env_new(&scratch, later)))
            return str_format(arena, "Kubernetes %d.%d is the first release that accepts this", later / 100,
                              later % 100);
    return STR("no release of Kubernetes has this extension of CEL");
}

const CelProgram *kubecel_compile(Arena *arena, const CelSource *source, int release, CelProblem *problem)
{
    const CelProgram *program = cel_compile(arena, source, problem);
    if (program || problem->phase == CEL_PHASE_PROGRAM)
        return program;
    Str hint = hint_by_release(arena, source, release);
    if (hint.len > 0 && (problem->phase != CEL_PHASE_PARSE || problem->hint.len == 0)) {
        problem->hint = hint;
        problem->topic = "Functions by release";
    }
    return NULL;
}

Str kubecel_hint(Arena *arena, const CelProblem *problem)
{
    if (problem->hint.len == 0)
        return problem->hint;
    return str_format(arena, "%.*s (docs/cel.md, \"%s\")", STR_ARG(problem->hint),
                      problem->topic ? problem->topic : "Compile errors");
}
