// What callers of the engine rely on, and the command line does not reach.
#include "api/kubecel/kubecel.h"
#include "core/doc/json.h"
#include "lang/cel/estimate.h"
#include "lang/cel/explain.h"
#include "lang/cel/print.h"
#include "unit.h"

static Str printed(Arena *arena, CelValue value)
{
    Buf text = {.arena = arena};
    cel_print(&text, value, 1000);
    return buf_str(&text);
}

static CelValue twice(const CelCall *call)
{
    return cel_int(2 * call->args[0].integer);
}

TEST(callers_declare_variables_object_types_and_functions)
{
    static const CelOverload rows[] = {{"twice", "int.() int", twice}, {0}};
    CelEnv *env = kubecel_env_new(arena, RELEASE(1, 34));
    cel_env_add(env, &(CelLibrary){rows});
    CelField fields[] = {{STR("max__dash__size"), STR("max-size"), cel_type(CEL_INT)}};
    CelVariable request = {STR("request"), cel_object_type(arena, STR("example.Request"), fields, 1)};

    CelProblem problem;
    assert_null(cel_compile(arena, &(CelSource){STR("request.max"), env, &request, 1}, &problem));
    assert_str(problem.hint, "did you mean max__dash__size?");

    const CelProgram *program =
        cel_compile(arena, &(CelSource){STR("request.max__dash__size.twice()"), env, &request, 1}, &problem);
    CelEval eval = cel_eval_new(arena, CEL_COST_LIMIT);
    CelValue value = cel_view(&eval, json_parse(arena, STR("{\"max-size\": 21}"), DIALECT_KUBECTL, NULL), request.type);
    assert_str(printed(arena, cel_evaluate(&eval, program, &value)), "42");
}

TEST(the_authorizer_is_checked_and_priced)
{
    CelEnv *env = kubecel_env_new(arena, RELEASE(1, 34));
    kubecel_add_authorizer(env, RELEASE(1, 34));
    CelVariable authorizer = {STR("authorizer"), &kubecel_authorizer_type};
    CelSource source = {STR("authorizer.group('').resource('pods').check('get').allowed()"), env, &authorizer, 1};
    CelProblem problem;
    assert_int_equal(cel_estimate(arena, cel_compile(arena, &source, &problem), NULL).cost.max, 350004);
    source.text = STR("authorizer.check('get')");
    assert_null(cel_compile(arena, &source, &problem));
}

// The explaining evaluator takes none of the shortcuts of peek.h.
TEST(shortcuts_agree_with_the_general_path)
{
    static const char *const operands[] = {"self.i", "self.s", "self.n", "self.d", "self.m", "self.none", "self.long",
                                           "1",      "2",      "'a'",    "''",     "x",      "self.m.i"};
    static const char *const forms[] = {"%s == %s",
                                        "%s != %s",
                                        "%s < %s",
                                        "!(%s >= %s)",
                                        "%s <= %s || !has(self.n)",
                                        "has(self.none) ? %s : %s",
                                        "has(self.s) && %s > %s"};
    const Node *document = json_parse(
        arena, STR("{\"i\": 1, \"s\": \"a\", \"n\": null, \"d\": 1.5, \"m\": {\"i\": 2}, \"long\": \"eleven bytes\"}"),
        DIALECT_KUBECTL, NULL);
    const CelEnv *env = kubecel_env_new(arena, 0);
    CelVariable variables[] = {{STR("self"), cel_type(CEL_DYN)}, {STR("x"), cel_type(CEL_DYN)}};
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        const char *form = RANDOM_ITEM(&seed, forms), *left = RANDOM_ITEM(&seed, operands);
        Str text = str_format(arena, form, left, RANDOM_ITEM(&seed, operands));
        const CelProgram *program =
            cel_compile(arena, &(CelSource){text, env, variables, 2, .unchecked = true}, &(CelProblem){0});
        CelEval quick = cel_eval_new(arena, CEL_COST_LIMIT), general = quick;
        CelValue values[] = {cel_view(&quick, document, NULL), cel_int(2)};
        Str expected = printed(arena, cel_explain(&general, program, values)->value);
        assert_str(printed(arena, cel_evaluate(&quick, program, values)), str_to_c(arena, expected));
        assert_int_equal(quick.cost, general.cost);
    }
}

static void *count_matches(void *program)
{
    AUTO_ARENA Arena arena = {0};
    CelEval eval = cel_eval_new(&arena, CEL_COST_LIMIT);
    return cel_evaluate(&eval, program, NULL).integer == 1000 ? program : NULL;
}

TEST(threads_share_a_program_and_its_patterns)
{
    CelSource source = {STR("lists.range(10000).filter(n, string(n).matches('^[0-9]*7$')).size()"),
                        kubecel_env_new(arena, 0)};
    void *program = (void *)cel_compile(arena, &source, &(CelProblem){0}), *result;
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_true(thread_start(&threads[i], count_matches, program));
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

TEST_MAIN(TEST_CASE(callers_declare_variables_object_types_and_functions),
          TEST_CASE(the_authorizer_is_checked_and_priced), TEST_CASE(shortcuts_agree_with_the_general_path),
          TEST_CASE(threads_share_a_program_and_its_patterns))
