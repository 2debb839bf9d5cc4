// The input is an expression. It is compiled, checked and unchecked, and whatever compiles is estimated and run. The
// explaining evaluator takes no shortcuts, so it must agree with the ordinary one on the value and on the cost.
#include <assert.h>

#include "api/kubecel/kubecel.h"
#include "core/doc/json.h"
#include "core/gostd/utf8.h"
#include "fuzz.h"
#include "lang/cel/estimate.h"
#include "lang/cel/explain.h"
#include "lang/cel/print.h"

enum { COST_LIMIT = 5000, EFFORT_LIMIT = 1 << 20, PRINT_LIMIT = 1000 };

static CelEval small_evaluation(Arena *arena)
{
    CelEval eval = cel_eval_new(arena, COST_LIMIT);
    eval.effort = EFFORT_LIMIT;
    return eval;
}

static void exercise(Arena *arena, const CelSource *source, const Node *document)
{
    const CelProgram *program = cel_compile(arena, source, &(CelProblem){0});
    if (!program)
        return;
    if (!source->unchecked)
        cel_estimate(arena, program, NULL);

    CelEval plain = small_evaluation(arena), traced = small_evaluation(arena);
    CelValue self = cel_view(&plain, document, NULL);
    Buf value = {.arena = arena}, explained = {.arena = arena};
    cel_print(&value, cel_evaluate(&plain, program, &self), PRINT_LIMIT);
    const CelTrace *trace = cel_explain(&traced, program, &self);
    cel_print(&explained, trace->value, PRINT_LIMIT);
    cel_trace_lines(arena, trace);
    if (!cel_halted(&plain) && !cel_halted(&traced))
        assert(plain.cost == traced.cost && str_eq(buf_str(&value), buf_str(&explained)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Arena lasting;
    static const CelEnv *strict, *extended;
    static const Node *document;
    if (!document) {
        strict = kubecel_env_new(&lasting, 0);
        extended = kubecel_extended_env_new(&lasting);
        document =
            json_parse(&lasting, STR("{\"i\": 1, \"s\": \"a\", \"n\": null, \"l\": [1, 2.5, {\"i\": 2}], \"m\": {}}"),
                       DIALECT_YAML_V3, NULL);
    }
    AUTO_ARENA Arena arena = {0};
    Str text = utf8_repair(&arena, (Str){(const char *)data, size});
    CelVariable self = {STR("self"), cel_type(CEL_DYN)};
    exercise(&arena, &(CelSource){text, size % 2 ? strict : extended, &self, 1}, document);
    exercise(&arena, &(CelSource){text, extended, &self, 1, .unchecked = true}, document);
    return 0;
}
