// strconv, base64 and glob, against what Go documents.
#include "unit.h"

#include <math.h>

#include "core/gostd/base64.h"
#include "core/gostd/glob.h"
#include "core/gostd/strconv.h"

TEST(integers_are_parsed_with_prefixes_and_underscores)
{
    static const struct {
        const char *text;
        ParseStatus status;
        int64_t value;
    } rows[] = {
        {"-0x_1F", PARSE_OK, -31},
        {"0755", PARSE_OK, 493},
        {"1_000", PARSE_OK, 1000},
        {"1__0", PARSE_SYNTAX, 0},
        {"08", PARSE_SYNTAX, 0},
        {"0x", PARSE_SYNTAX, 0},
        {"+", PARSE_SYNTAX, 0},
        {"-9223372036854775808", PARSE_OK, INT64_MIN},
        {"9223372036854775808", PARSE_RANGE, INT64_MAX},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        int64_t value;
        assert_int_equal(strconv_parse_int(str_from(rows[i].text), 0, &value), rows[i].status);
        assert_int_equal(value, rows[i].value);
    }
}

static Str float_text(Arena *arena, double value, char format, int bits)
{
    Buf text = {.arena = arena};
    strconv_add_float(&text, value, format, -1, bits);
    return buf_str(&text);
}

TEST(floats_are_written_in_their_shortest_form)
{
    assert_str(float_text(arena, 0.1, 'g', 64), "0.1");
    assert_str(float_text(arena, 1e6, 'g', 64), "1e+06");
    assert_str(float_text(arena, 0.00001234, 'f', 64), "0.00001234");
    assert_str(float_text(arena, 1e21, 'f', 64), "1000000000000000000000");
    assert_str(float_text(arena, 5e-324, 'e', 64), "5e-324");
    assert_str(float_text(arena, 3.14159265358979, 'g', 32), "3.1415927");
}

TEST(any_float_reads_back)
{
    uint64_t seed = 3;
    for (int i = 0; i < 3000; i++) {
        double value, back;
        random_below(&seed, 2);
        memcpy(&value, &seed, sizeof value);
        assert_int_equal(strconv_parse_float(float_text(arena, value, "efg"[i % 3], 64), &back), PARSE_OK);
        assert_true(back == value || isnan(value));
    }
}

TEST(any_bytes_survive_quoting_and_base64)
{
    uint64_t seed = 4;
    for (int i = 0; i < 2000; i++) {
        Buf bytes = {.arena = arena};
        for (int left = i % 12; left > 0; left--)
            buf_add_byte(&bytes, (char)random_below(&seed, 256));
        Str back;
        assert_true(strconv_unquote(arena, str_from(strconv_quote(arena, buf_str(&bytes))), &back));
        assert_true(str_eq(back, buf_str(&bytes)));
        assert_true(base64_decode(arena, base64_encode(arena, back), &back, NULL));
        assert_true(str_eq(back, buf_str(&bytes)));
    }
}

TEST(bad_base64_names_the_byte)
{
    static const char *const rows[][2] = {{"abc", "0"}, {"ab=c", "2"}, {"abcd e", "4"}, {"ab==x", "4"}, {"ab=", "3"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Str bytes;
        Error err;
        assert_false(base64_decode(arena, str_from(rows[i][0]), &bytes, &err));
        assert_str(str_trim_prefix(error_text(&err), STR("illegal base64 data at input byte ")), rows[i][1]);
    }
}

TEST(globs_match_as_filepath_does)
{
    static const struct {
        const char *pattern, *name;
        GlobResult result;
    } rows[] = {
        {"a*c", "abbc", GLOB_MATCH},   {"a*", "a/b", GLOB_NO_MATCH},    {"*", "", GLOB_MATCH},
        {"[^a-c]?", "dé", GLOB_MATCH}, {"\\*", "*", GLOB_MATCH},        {"*x", "xxx", GLOB_MATCH},
        {"a[", "b", GLOB_BAD_PATTERN}, {"[]a]", "a", GLOB_BAD_PATTERN}, {"[a-]", "a", GLOB_BAD_PATTERN},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_int_equal(glob_match(str_from(rows[i].pattern), str_from(rows[i].name)), rows[i].result);
    assert_true(glob_match_path(STR("a/**/*.yaml"), STR("a/b/c/d.yaml")));
    assert_true(glob_match_path(STR("a/**/*.yaml"), STR("a/d.yaml")));
    assert_false(glob_match_path(STR("a/**/*.yaml"), STR("a/b/d.json")));
}

TEST_MAIN(TEST_CASE(integers_are_parsed_with_prefixes_and_underscores),
          TEST_CASE(floats_are_written_in_their_shortest_form), TEST_CASE(any_float_reads_back),
          TEST_CASE(any_bytes_survive_quoting_and_base64), TEST_CASE(bad_base64_names_the_byte),
          TEST_CASE(globs_match_as_filepath_does))
