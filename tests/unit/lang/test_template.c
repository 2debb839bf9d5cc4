// The engine as its callers set it up. The language itself is tested through `muster template`, against Helm's answers.
#include "unit.h"

#include "core/doc/json.h"
#include "lang/template/convert.h"
#include "lang/template/function.h"

typedef struct {
    const char *text, *expected;
} Case;

static const TmplField host_fields[] = {{"Name"}, {"Ports"}, {"Parent"}, {0}};
static const TmplType host_type = {"main.Host", TMPL_STRUCT, .fields = host_fields};
static const TmplType host_pointer_type = {"*main.Host", TMPL_STRUCT, .fields = host_fields};

static TmplValue include(TmplCall *call)
{
    Str output;
    return tmpl_execute(call->run, call->args[0].string, call->args[1], &output) ? tmpl_string(output)
                                                                                 : tmpl_fail_with(call, STR(""));
}

static TmplValue pad(TmplCall *call)
{
    return tmpl_string(
        str_replace_all(call->arena, str_concat(call->arena, STR("\n"), call->args[0].string), STR("\n"), STR("\n  ")));
}

static const TmplFunction functions[] = {{"include", include, {ARG_STRING, ARG_ANY}}, {"pad", pad, {ARG_STRING}}, {0}};

static TmplValue sample(Arena *arena)
{
    const Node *node = json_parse(arena, STR("{\"n\": 3, \"s\": \"text\", \"l\": [1, null], \"m\": {\"image\": {}}}"),
                                  DIALECT_KUBECTL, NULL);
    TmplValue dot = tmpl_from_node(arena, node, TMPL_INTEGERS_AS_INT64);
    TmplValue fields[] = {tmpl_string(STR("a")), tmpl_map_get(dot.map, STR("l")), {&host_pointer_type, .fields = NULL}};
    tmpl_map_set(arena, dot.map, STR("host"), tmpl_struct(arena, &host_type, fields));
    return dot;
}

static TmplRun *run_text(Arena *arena, TmplOptions options, const char *text, Str *result)
{
    TmplSet *set = tmpl_set_new(arena, options);
    tmpl_set_add_functions(set, functions);
    TmplRun *run = tmpl_run_new(arena, set, NULL);
    run->traces = true;
    if (!tmpl_parse(set, source_new(arena, STR("t"), str_from(text)), &run->error) ||
        !tmpl_execute(run, STR("t"), sample(arena), result))
        *result = tmpl_error_text(arena, &run->error);
    return run;
}

static void check(Arena *arena, TmplOptions options, const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Str result;
        run_text(arena, options, cases[i].text, &result);
        assert_str(result, cases[i].expected);
    }
}

TEST(works_on_go_values)
{
    static const Case cases[] = {
        {"{{ .nope }} {{ .nope.deeper }} {{ printf \"%T\" .n }}", "<no value> <no value> int64"},
        {"{{ .host }} {{ printf \"%+v\" .host }} {{ if .host.Parent }}x{{ end }}",
         "{a [1 <nil>] <nil>} {Name:a Ports:[1 <nil>] Parent:<nil>} "},
        {"{{ slice .s 1 3 }} {{ slice .l 1 }}", "ex [<nil>]"},
        {"{{ $x := 1 }}{{ if false }}{{ $x := 2 }}{{ else }}{{ $x }}{{ end }}", "1"},
        {"{{ printf \"%x %#.0f %08.2f %+.1e\" 1.5 2.0 -3.14159 12.0 }}", "0x1.8p+00 2. -0003.14 +1.2e+01"},
    };
    check(arena, (TmplOptions){0}, cases, COUNT_OF(cases));
}

TEST(fails_in_go_s_words)
{
    static const Case cases[] = {
        {"\n{{ nope }}", "template: t:2: function \"nope\" not defined"},
        {"{{ 1\n", "template: t:2: unclosed action started at t:1"},
        {"{{ .host.Nope }}",
         "template: t:1:8: executing \"t\" at <.host.Nope>: can't evaluate field Nope in type interface {}"},
        {"{{ with .host }}{{ .Nope }}{{ end }}",
         "template: t:1:19: executing \"t\" at <.Nope>: can't evaluate field Nope in type main.Host"},
        {"{{ .host.Parent.Name }}",
         "template: t:1:8: executing \"t\" at <.host.Parent.Name>: nil pointer evaluating *main.Host.Name"},
        {"{{ index  (.nope|print)   9 }}",
         "template: t:1:3: executing \"t\" at <index (.nope | print) 9>: error calling index: index out of range: 9"},
        {"{{ $x := $x }}", "template: t:1:9: executing \"t\" at <$x>: undefined variable: $x"},
        {"{{ define \"d\" }}{{ len 1 }}{{ end }}{{ include \"d\" . }}",
         "template: t:1:39: executing \"t\" at <include \"d\" .>: error calling include: template: t:1:19: executing "
         "\"d\" at <len 1>: error calling len: len of type int"},
        {"{{ template \"t\" }}", "template: t:1:0: executing \"t\" at <t>: exceeded maximum template depth (10000)"},
    };
    check(arena, (TmplOptions){0}, cases, COUNT_OF(cases));
}

TEST(takes_the_caller_s_options)
{
    TmplOptions hub = {STR("{{hub"), STR("hub}}"), TMPL_MISSING_IS_ERROR};
    static const Case cases[] = {
        {"{{ .s }} {{hub- .s -hub}} {{hub/* c */hub}}!", "{{ .s }}text!"},
        {"{{hub .nope hub}}", "template: t:1:6: executing \"t\" at <.nope>: map has no entry for key \"nope\""},
    };
    check(arena, hub, cases, COUNT_OF(cases));
}

TEST(names_the_missing_key)
{
    Str result;
    TmplRun *run = run_text(arena, (TmplOptions){.missing_key = TMPL_MISSING_IS_ZERO}, "{{ .m.imgae.tag }}", &result);
    assert_str(run->error.hint, ".m.imgae is not set; did you mean .m.image?");
}

TEST(traces_lines_through_calls)
{
    Str output;
    TmplRun *run = run_text(
        arena, (TmplOptions){0},
        "{{ define \"d\" -}}\nb: 1\nc: 2\n{{- end -}}\na:\n{{- include \"d\" . | pad }}\nd: {{ .n }}", &output);
    assert_str(output, "a:\n  b: 1\n  c: 2\nd: 3");
    static const uint32_t lines[] = {5, 2, 3, 7};
    const TmplOrigins *origins = tmpl_output_origins(run, output);
    assert_int_equal(origins->len, COUNT_OF(lines));
    for (size_t i = 0; i < origins->len; i++)
        assert_int_equal(source_position_at(origins->items[i].source, origins->items[i].offset).line, lines[i]);
}

TEST(a_map_agrees_with_a_table)
{
    enum { KEYS = 40 };
    int64_t expected[KEYS] = {0};
    TmplMap *map = tmpl_map_new(arena, 0);
    uint64_t seed = 1;
    for (int64_t round = 1; round < 5000; round++) {
        uint32_t slot = random_below(&seed, KEYS);
        Str key = str_format(arena, "k%u", slot);
        assert_int_equal(tmpl_map_get(map, key).integer, expected[slot]);
        expected[slot] = random_below(&seed, 2) ? round : 0;
        if (expected[slot])
            tmpl_map_set(arena, map, key, tmpl_int(round));
        else
            tmpl_map_remove(map, key);
    }
}

TEST_MAIN(TEST_CASE(works_on_go_values), TEST_CASE(fails_in_go_s_words), TEST_CASE(takes_the_caller_s_options),
          TEST_CASE(names_the_missing_key), TEST_CASE(traces_lines_through_calls), TEST_CASE(a_map_agrees_with_a_table))
