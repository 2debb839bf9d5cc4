#include "lang/cel/explain.h"

#include "lang/cel/plan.h"
#include "lang/cel/print.h"

enum { MAX_KEPT_ITERATIONS = 3, VARIABLE_TEXT_LIMIT = 72 };

// Recording

static CelTrace *record(CelEval *eval, const Step *step, CelTrace start)
{
    CelTrace *parent = eval->trace, *trace = arena_copy(eval->arena, &start, sizeof start);
    uint64_t cost_before = eval->cost;
    trace->expr = step->expr;
    eval->trace = trace;
    trace->value = step_run(eval, step->args[0]);
    trace->cost = eval->cost - cost_before;
    eval->trace = parent;
    return trace;
}

CelValue run_traced(CelEval *eval, const Step *step)
{
    CelTrace *trace = record(eval, step, (CelTrace){0});
    VEC_PUSH(eval->arena, &eval->trace->parts, trace);
    return trace->value;
}

// Whether a loop of that style could owe its result to this iteration.
static bool may_decide(LoopStyle style, CelValue value)
{
    if (style > LOOP_EXISTS_ONE)
        return cel_is_error(value);
    return style == LOOP_ALL ? !cel_is_true(value) : !cel_is_false(value);
}

static size_t kept_iterations(const CelTrace *loop)
{
    size_t count = 0;
    FOR_EACH (part, &loop->parts)
        count += (*part)->is_iteration;
    return count;
}

CelValue run_traced_iteration(CelEval *eval, const Step *step)
{
    CelTrace *owner = eval->trace;
    const Loop *loop = step->expr->loop;
    const CelValue *variables = &eval->slots[loop->slot + 1];
    CelTrace start = {.is_iteration = true, .index = owner->iterations++, .variables = {variables[0]}};
    if (loop->variables[1].len > 0)
        start.variables[1] = variables[1];
    CelTrace *trace = record(eval, step, start);

    bool ends_loop = loop->style < LOOP_EXISTS_ONE && trace->value.head == CEL_BOOL;
    if (may_decide(loop->style, trace->value) && (ends_loop || kept_iterations(owner) < MAX_KEPT_ITERATIONS))
        VEC_PUSH(eval->arena, &owner->parts, trace);
    return trace->value;
}

// Reading the record

static bool is_same_error(CelValue a, CelValue b)
{
    return cel_is_error(a) && cel_is_error(b) && a.text == b.text;
}

// Drops iterations whose errors were overridden, or that only passed an earlier error on.
static void keep_deciding_iterations(CelTrace *loop)
{
    size_t kept = 0;
    bool explained = false;
    FOR_EACH (part, &loop->parts) {
        bool source = is_same_error((*part)->value, loop->value) && !explained;
        explained |= source;
        if (!(*part)->is_iteration || source || (!cel_is_error(loop->value) && !cel_is_error((*part)->value)))
            loop->parts.items[kept++] = *part;
    }
    loop->parts.len = kept;
}

static Str describe_iteration(Arena *arena, const CelTrace *iteration)
{
    Buf text = {.arena = arena};
    buf_printf(&text, "item %zu", iteration->index);
    for (size_t i = 0; i < 2 && iteration->expr->loop->variables[i].len > 0; i++) {
        buf_printf(&text, "%s %.*s = ", i == 0 ? ":" : ",", STR_ARG(iteration->expr->loop->variables[i]));
        cel_print(&text, iteration->variables[i], VARIABLE_TEXT_LIMIT);
    }
    return buf_str(&text);
}

static void label(Arena *arena, Str source, CelTrace *trace)
{
    trace->text = trace->is_iteration ? describe_iteration(arena, trace)
                                      : str_slice(source, trace->expr->start, trace->expr->end);
    keep_deciding_iterations(trace);
    FOR_EACH (part, &trace->parts)
        label(arena, source, *part);
}

// Whether a false part is itself the reason why this one is false, as opposed to a mere operand.
static bool passes_false_on(const CelTrace *trace, size_t part)
{
    if (trace->expr->kind == EXPR_LOOP)
        return trace->expr->loop->style != LOOP_BIND || part + 1 == trace->parts.len;
    if (trace->expr->kind != EXPR_CALL)
        return false;
    return trace->expr->op == OP_AND || trace->expr->op == OP_OR || (trace->expr->op == OP_CONDITIONAL && part > 0);
}

static void blame(CelTrace *trace)
{
    trace->to_blame = true;
    for (size_t i = 0; i < trace->parts.len; i++) {
        CelTrace *part = trace->parts.items[i];
        bool same_false = cel_is_false(trace->value) && cel_is_false(part->value) && passes_false_on(trace, i);
        if (same_false || is_same_error(trace->value, part->value)) {
            trace->to_blame = false;
            blame(part);
        }
    }
}

const CelTrace *cel_explain(CelEval *eval, const CelProgram *program, const CelValue *values)
{
    CelProgram traced = *program;
    traced.plan = cel_plan(eval->arena, program->root, true, &(Str){0});
    CelTrace *top = ARENA_NEW(eval->arena, CelTrace, 1);
    top->expr = program->root;
    eval->trace = top;
    CelValue result = cel_evaluate(eval, &traced, values);
    eval->trace = NULL;

    CelTrace *root = top->parts.len > 0 ? top->parts.items[0] : top;
    root->value = result;
    if (cel_halted(eval))  // What was recorded on the way out means nothing.
        root->parts.len = 0;
    label(eval->arena, program->source.text, root);
    if (cel_is_false(result) || cel_is_error(result))
        blame(root);
    return root;
}
