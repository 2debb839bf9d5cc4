// The expected answers are those of Go's regexp package.
#include "lang/regex/program.h"
#include "unit.h"

static const Regex *compile(Arena *arena, const char *pattern)
{
    Error err;
    const Regex *regex = regex_compile(arena, str_from(pattern), &err);
    if (!regex)
        fail_msg("%s", err.message);
    return regex;
}

// Each match as its groups between angle brackets; a group that took no part is "-".
static Str all_matches(Arena *arena, const char *pattern, const char *text)
{
    Buf out = {.arena = arena};
    RegexScan scan = regex_scan(arena, compile(arena, pattern), str_from(text));
    while (regex_next(&scan)) {
        for (size_t i = 0; i < scan.group_count; i++) {
            buf_add_byte(&out, i ? ',' : '<');
            buf_add(&out, scan.groups[i].ptr ? scan.groups[i] : STR("-"));
        }
        buf_add_byte(&out, '>');
    }
    return buf_str(&out);
}

TEST(finds_leftmost_first_matches_and_their_groups)
{
    static const char *const rows[][3] = {
        {"a|ab", "abab", "<a><a>"},
        {"a*", "baac", "<><aa><>"},
        {"a+?", "aa", "<a><a>"},
        {"(?U)a+", "aa", "<a><a>"},
        {"(a)|(b)", "ab", "<a,a,-><b,-,b>"},
        {"(a*)*", "b", "<,><,>"},
        {"(|a)*", "aa", "<,><,><,>"},
        {"(a|b){2,3}", "abbab", "<abb,b><ab,b>"},
        {"\\b\\w", "one two", "<o><t>"},
        {"(?m)^.", "a\nb", "<a><b>"},
        {"a$", "a\n", ""},
        {"(?i)k", "K\u212A", "<K><\u212A>"},
        {"\\p{Greek}+", "a\u03B1\u03B2", "<\u03B1\u03B2>"},
        {"[^[:alpha:]\\d]", "a1-", "<->"},
        {"\\Qa.\\E+", "a..", "<a..>"},
        {"a{,2}", "a{,2}", "<a{,2}>"},
        {"", "\u00E9", "<><>"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_str(all_matches(arena, rows[i][0], rows[i][1]), rows[i][2]);
}

TEST(refuses_bad_patterns_in_go_words)
{
    static const char *const rows[][2] = {
        {"(a", "missing closing ): `(a`"},
        {"a)", "unexpected ): `a)`"},
        {"x[a", "missing closing ]: `[a`"},
        {"[z-a]", "invalid character class range: `z-a`"},
        {"\\p{Nope}", "invalid character class range: `\\p{Nope}`"},
        {"a**", "invalid nested repetition operator: `**`"},
        {"+a", "missing argument to repetition operator: `+`"},
        {"(a{100}){11}", "invalid repeat count: `{11}`"},
        {"(a)\\1", "invalid escape sequence: `\\1`"},
        {"a\\", "trailing backslash at end of expression: ``"},
        {"(?=a)", "invalid or unsupported Perl syntax: `(?=`"},
        {"(?<=a)", "invalid named capture: `(?<=a)`"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Error err;
        assert_null(regex_compile(arena, str_from(rows[i][0]), &err));
        assert_str(str_trim_prefix(error_text(&err), STR("error parsing regexp: ")), rows[i][1]);
    }
}

TEST(refuses_deep_nesting)
{
    Buf pattern = {.arena = arena};
    buf_add_repeated(&pattern, '(', 100000);
    Error err;
    assert_null(regex_compile(arena, buf_str(&pattern), &err));
    assert_true(str_contains(error_text(&err), STR("expression nests too deeply")));
}

TEST(replaces_splits_and_quotes)
{
    const Regex *pair = compile(arena, "(?P<key>\\w+)=(\\w*)"), *comma = compile(arena, " *, *");
    assert_str(regex_replace_all(arena, pair, STR("a=1 b="), STR("$2:${key}x $keyx$$ ${")), "1:ax $ ${ :bx $ ${");
    StrList parts = regex_split(arena, comma, STR("a , b,,c"), 3);
    assert_str(str_join(arena, parts.items, parts.len, STR("|")), "a|b|,c");
    parts = regex_split(arena, compile(arena, ""), STR("abc"), -1);
    assert_str(str_join(arena, parts.items, parts.len, STR("|")), "a|b|c");
    assert_int_equal(regex_find_all(arena, comma, STR(",a,b,"), 2).len, 2);
    assert_str(regex_quote_meta(arena, STR("a.b-[c]")), "a\\.b-\\[c\\]");
}

static Str random_text(Arena *arena, uint64_t *seed, const char *const *pieces, size_t count, size_t len)
{
    Buf text = {.arena = arena};
    for (size_t i = 0; i < len; i++)
        buf_add_c(&text, pieces[random_below(seed, count)]);
    return buf_str(&text);
}

TEST(the_dfa_agrees_with_the_pike_vm)
{
    static const char *const syntax[] = {"a", "b", ".", "[^a]", "\\w", "\u00E9", "(",    ")",    "|",    "*",  "+",
                                         "?", "^", "$", "\\b",  "\\B", "{2}",    "(?m)", "(?i)", "\\pL", "\\n"};
    static const char *const letters[] = {"a", "b", "A", " ", "\n", "\u00E9", "\u00C9", "\xFF"};
    uint64_t seed = 1;
    int compared = 0;
    for (int i = 0; i < 3000; i++) {
        const Regex *regex = regex_compile(arena, random_text(arena, &seed, syntax, COUNT_OF(syntax), i % 8), NULL);
        for (size_t len = 0; regex && len < 6; len++, compared++) {
            Str text = random_text(arena, &seed, letters, COUNT_OF(letters), len), whole;
            bool found = pike_search(pike_new(arena, regex, 1), text, 0, &whole, &(int64_t){INT64_MAX});
            assert_int_equal(dfa_match(regex->dfa, text), found ? DFA_MATCH : DFA_NO_MATCH);
        }
    }
    assert_true(compared > 5000);
}

TEST(a_text_that_outgrows_the_dfa_is_still_answered)
{
    static const char *const letters[] = {"a", "b"};
    const Regex *regex = compile(arena, "a[ab]{20}c");
    Str text = random_text(arena, &(uint64_t){1}, letters, 2, 100000);
    assert_int_equal(dfa_match(regex->dfa, text), DFA_UNDECIDED);
    assert_false(regex_match(regex, text));
    assert_true(regex_match(regex, str_concat(arena, text, STR("abbbbbbbbbbbbbbbbbbbbc"))));

    int64_t budget = 150000;
    regex_match_within(regex, text, &budget);
    assert_true(budget < 0);
}

TEST_MAIN(TEST_CASE(finds_leftmost_first_matches_and_their_groups), TEST_CASE(refuses_bad_patterns_in_go_words),
          TEST_CASE(refuses_deep_nesting), TEST_CASE(replaces_splits_and_quotes),
          TEST_CASE(the_dfa_agrees_with_the_pike_vm), TEST_CASE(a_text_that_outgrows_the_dfa_is_still_answered))
