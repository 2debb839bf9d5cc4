#include "unit.h"

#include "core/doc/yaml.h"
#include "core/doc/yaml_write.h"

typedef struct {
    const char *input, *expected;
} Case;

static void check(Arena *arena, const Case *cases, size_t count, YamlWriteOptions options)
{
    Dialect dialect = options.dialect == YAML_WRITE_KUBERNETES ? DIALECT_HELM : DIALECT_YAML_V3;
    for (size_t i = 0; i < count; i++) {
        Error err;
        Buf out = {.arena = arena};
        const Node *node = yaml_parse(arena, str_from(cases[i].input), dialect, &err);
        assert_non_null(node);
        assert_str(yaml_write(&out, node, options, &err) ? buf_str(&out) : error_text(&err), cases[i].expected);
    }
}

#define TEN_WORDS "aaaaaaaa bbbbbbbb cccccccc dddddddd eeeeeeee ffffffff gggggggg hhhhhhhh iiiiiiii"

TEST(writes_as_kubernetes_does)
{
    static const Case cases[] = {
        {"{b: [1, {c: [], d: {}}, [x]], a: null}", "a: null\nb:\n- 1\n- c: []\n  d: {}\n- - x\n"},
        {"['yes', '1e3', '22:22', '2001-1-1', '', '- a', 'a: b', 'a#b', \"\\t\"]",
         "- \"yes\"\n- \"1e3\"\n- \"22:22\"\n- \"2001-1-1\"\n- \"\"\n- '- a'\n- 'a: b'\n- a#b\n- \"\\t\"\n"},
        {"[1e6, 1e20, 1.5, -0.0]", "- 1000000\n- 1e+20\n- 1.5\n- 0\n"},
        {"{a10: 1, a2: 1, B: 1, _x: 1}", "_x: 1\nB: 1\na2: 1\na10: 1\n"},
        {"[\"a\\nb\", \" a\\n\\n\", \"a \\nb\"]", "- |-\n  a\n  b\n- |2+\n   a\n\n- \"a \\nb\"\n"},
        {"{k: " TEN_WORDS " j}", "k: " TEN_WORDS "\n  j\n"},
        {"{\"a\\nb\": [x]}", "? |-\n  a\n  b\n: - x\n"},
        {"\"a\\x7f\"", "yaml: control characters are not allowed"},
    };
    check(arena, cases, COUNT_OF(cases), (YamlWriteOptions){0});
}

TEST(writes_as_go_yaml_3_does)
{
    static const Case cases[] = {
        {"{a: [{b: [x], c: {d: 1e6}}]}", "a:\n    - b:\n        - x\n      c:\n        d: 1e+06\n"},
        {"{k: " TEN_WORDS " j}", "k: " TEN_WORDS " j\n"},
        {"{a: yes, 10: b, 9: \"\\ta\\nb\", 1a: 1, 1_: 1}", "1: 1\n9: |-\n    \ta\n    b\n10: b\n1a: 1\na: \"yes\"\n"},
        {"[\"\\na\"]", "- |4-\n\n  a\n"},
    };
    check(arena, cases, COUNT_OF(cases), (YamlWriteOptions){YAML_WRITE_V3});
    check(arena, &(Case){"[\"\\na\"]", "- |4-\n  a\n"}, 1, (YamlWriteOptions){YAML_WRITE_V3_0_1});
    check(arena, &(Case){"{b: [x], a: 1}", "b:\n- x\na: 1\n"}, 1, (YamlWriteOptions){YAML_WRITE_V3, 2, true, true});
}

TEST(every_string_reads_back)
{
    static const char *const pieces[] = {" ",  "  ", "\n", "\t", ": ", " #",   "-",  "'",
                                         "\"", "\\", "1",  ".",  "é",  "\x01", "no", "lorem ipsum dolor sit amet"};
    uint64_t seed = 6;
    for (int round = 0; round < 3000; round++) {
        Buf text = {.arena = arena}, out = {.arena = arena};
        for (uint32_t count = random_below(&seed, 24); count > 0; count--)
            buf_add_c(&text, RANDOM_ITEM(&seed, pieces));
        const Node *string = node_new_string(arena, buf_str(&text));
        const Node *map = node_new_map(arena, &(Member){string, node_new_list(arena, &string, 1)}, 1);
        assert_true(yaml_write(&out, map, (YamlWriteOptions){0}, NULL));
        if (!node_equal(map, yaml_parse(arena, buf_str(&out), DIALECT_HELM, NULL)))
            fail_msg("does not read back:\n%s", buf_finish(&out).ptr);
    }
}

TEST_MAIN(TEST_CASE(writes_as_kubernetes_does), TEST_CASE(writes_as_go_yaml_3_does), TEST_CASE(every_string_reads_back))
