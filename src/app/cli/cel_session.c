#include "app/cli/cel_session.h"

#include "api/kubecel/kubecel.h"
#include "core/base/file.h"
#include "core/doc/encoding.h"
#include "core/doc/json.h"
#include "core/doc/yaml.h"
#include "core/gostd/strconv.h"

enum { ENV_KUBERNETES, ENV_EXTENDED };

const Option cel_session_options[] = {
    {"self", 0, OPTION_TEXT, offsetof(CelSettings, self), "FILE", "bind self to a YAML or JSON document"},
    {"old-self", 0, OPTION_TEXT, offsetof(CelSettings, old_self), "FILE", "bind oldSelf likewise"},
    {"var", 0, OPTION_LIST, offsetof(CelSettings, vars), "NAME=EXPR", "bind a variable; it is dyn unless declared"},
    {"declare", 0, OPTION_LIST, offsetof(CelSettings, declarations), "NAME=TYPE",
     "give a variable a type, such as list(int)"},
    {"max-size", 0, OPTION_LIST, offsetof(CelSettings, max_sizes), "PATH=N",
     "the size to estimate with, as in x.@items=10"},
    {"target", 0, OPTION_TEXT, offsetof(CelSettings, target), "RELEASE",
     "offer only what this release accepts, such as 1.31"},
    {"env", 0, OPTION_CHOICE, offsetof(CelSettings, env), "kubernetes|extended", "extended adds what no cluster has"},
    {"container", 0, OPTION_TEXT, offsetof(CelSettings, container), "NAME", "look names up in this namespace first"},
    {"no-check", 0, OPTION_FLAG, offsetof(CelSettings, no_check), NULL, "skip type checking and the estimate"},
    {"cel-call-limit", 0, OPTION_NUMBER, offsetof(CelSettings, cost_limit), "N",
     "the cost at which evaluation stops (1000000)"},
    {0},
};

// Variables

void cel_session_bind(CelSession *session, Str name, const CelType *type, CelValue value)
{
    for (size_t i = 0; i < session->variables.len; i++) {
        if (str_eq(session->variables.items[i].name, name)) {
            if (type)
                session->variables.items[i].type = type;
            session->values.items[i] = value;
            return;
        }
    }
    VEC_PUSH(session->arena, &session->variables, (CelVariable){name, type ? type : cel_type(CEL_DYN)});
    VEC_PUSH(session->arena, &session->values, value);
}

// A number is an int if it is written as one.
static const Node *read_document(Arena *arena, const char *path, Error *err)
{
    Str text;
    if (!file_read_or_stdin(arena, path, &text, err))
        return NULL;
    text = encoding_to_utf8(arena, text);
    const Node *root = json_parse(arena, text, DIALECT_YAML_V3, NULL);
    if (!root)
        root = yaml_parse(arena, text, DIALECT_YAML_V3, err);
    if (!root)
        error_set(err, "%s:%u:%u: %s", path, err->line, err->column, str_to_c(arena, yaml_problem(err)));
    return root;
}

bool cel_session_load(CelSession *session, Str name, const char *path, Error *err)
{
    const Node *document = read_document(session->arena, path, err);
    CelEval eval = cel_eval_new(session->arena, 0);
    if (document)
        cel_session_bind(session, name, NULL, cel_view(&eval, document, NULL));
    return document != NULL;
}

// Options of the form NAME=VALUE

typedef bool PairReader(CelSession *session, Str name, Str value, Error *err);

static bool read_declaration(CelSession *session, Str name, Str text, Error *err)
{
    const CelType *type = cel_type_read(session->arena, &text, NULL);
    if (!type || str_trim_space(text).len > 0)
        return error_set(err, "not a type; write one such as int, list(string) or map(string, dyn)");
    CelEval eval = cel_eval_new(session->arena, 0);
    cel_session_bind(session, name, type, cel_unbound(&eval, name));
    return true;
}

static bool read_variable(CelSession *session, Str name, Str text, Error *err)
{
    CelProblem problem;
    const CelProgram *program =
        cel_compile(session->arena, &(CelSource){text, session->env, .unchecked = true}, &problem);
    if (!program)
        return error_set(err, "%.*s", STR_ARG(problem.message));
    CelEval eval = cel_eval_new(session->arena, (uint64_t)CEL_EFFORT_LIMIT);
    CelValue value = cel_evaluate(&eval, program, NULL);
    if (cel_is_error(value))
        return error_set(err, "%.*s", STR_ARG(cel_text(value)));
    cel_session_bind(session, name, NULL, value);
    return true;
}

static bool read_max_size(CelSession *session, Str path, Str text, Error *err)
{
    uint64_t size;
    if (strconv_parse_uint(text, 10, &size) != PARSE_OK)
        return error_set(err, "the size is not a whole number");
    map_entry(session->arena, &session->max_sizes, path)->number = size;
    return true;
}

static bool read_pairs(CelSession *session, const char *flag, const StrList *pairs, PairReader *read, Error *err)
{
    FOR_EACH (pair, pairs) {
        Str name, value;
        if (!str_cut(*pair, '=', &name, &value) || name.len == 0)
            return error_set(err, "%s %.*s: expected a name, '=' and a value", flag, STR_ARG(*pair));
        if (!read(session, name, value, err))
            return error_wrap(err, "%s %.*s", flag, STR_ARG(name));
    }
    return true;
}

bool cel_session_start(Arena *arena, const CelSettings *settings, CelSession *session, Error *err)
{
    *session = (CelSession){arena, *settings};
    session->target = target_open(arena, settings->target.len > 0 ? settings->target : STR(TARGET_DEFAULT), err);
    if (!session->target)
        return false;
    session->release = settings->target.len > 0 ? session->target->kubernetes : 0;
    session->env =
        settings->env == ENV_EXTENDED ? kubecel_extended_env_new(arena) : kubecel_env_new(arena, session->release);
    return read_pairs(session, "--declare", &settings->declarations, read_declaration, err) &&
           read_pairs(session, "--var", &settings->vars, read_variable, err) &&
           read_pairs(session, "--max-size", &settings->max_sizes, read_max_size, err) &&
           (settings->self.len == 0 || cel_session_load(session, STR("self"), settings->self.ptr, err)) &&
           (settings->old_self.len == 0 || cel_session_load(session, STR("oldSelf"), settings->old_self.ptr, err));
}

// Expressions

static void write_path(Buf *out, const CelPath *path)
{
    if (path->parent) {
        write_path(out, path->parent);
        buf_add_byte(out, '.');
    }
    buf_add(out, path->step);
}

static bool given_max_size(void *context, const CelPath *path, uint64_t *max)
{
    const CelSession *session = context;
    if (session->max_sizes.len == 0)
        return false;
    AUTO_BUF Buf text = {0};
    write_path(&text, path);
    const MapEntry *entry = map_find(&session->max_sizes, buf_str(&text));
    *max = entry ? entry->number : 0;
    return entry != NULL;
}

CelOutcome cel_session_compile(Arena *arena, const CelSession *session, Str text)
{
    CelSource source = {text,
                        session->env,
                        session->variables.items,
                        session->variables.len,
                        session->settings.container,
                        session->settings.no_check};
    CelOutcome outcome = {0};
    outcome.program = kubecel_compile(arena, &source, session->release, &outcome.problem);
    if (outcome.program && !source.unchecked)
        outcome.estimate = cel_estimate(arena, outcome.program, &(CelSizer){given_max_size, (void *)session});
    return outcome;
}

void cel_session_evaluate(Arena *arena, const CelSession *session, bool explain, CelOutcome *outcome)
{
    if (!outcome->program)
        return;
    CelEval eval = cel_eval_new(arena, (uint64_t)session->settings.cost_limit);
    outcome->trace = explain ? cel_explain(&eval, outcome->program, session->values.items) : NULL;
    outcome->value = explain ? outcome->trace->value : cel_evaluate(&eval, outcome->program, session->values.items);
    outcome->cost = eval.cost;
}
