// Sprig's own functions, where Helm replaces them or no chart can show them. The rest are tested through `muster
// template`.
#include "unit.h"

#include "core/sys/crypto.h"
#include "lang/sprig/semver.h"
#include "lang/sprig/sprig.h"

static Str render(Arena *arena, const char *text)
{
    TmplSet *set = tmpl_set_new(arena, (TmplOptions){0});
    sprig_add_functions(set);
    TmplRun *run = tmpl_run_new(arena, set, NULL);
    Str output;
    return tmpl_execute_text(run, STR("t"), str_from(text), tmpl_nil(), &output) ? output
                                                                                 : run->error.frames.items[0].message;
}

TEST(gives_sprig_s_results)
{
    static const struct {
        const char *text, *expected;
    } cases[] = {
        {"{{ fromJson `[1e6]` }} {{ fromJson `{` }}", "[1e+06] <no value>"},
        {"{{ regexSplit `` `` -1 | toJson }} {{ regexFindAll `x` `` -1 | toJson }}", "[] null"},
        {"{{ fail `stop` }}", "error calling fail: stop"},
        {"{{ mustFirst 1 }}", "error calling mustFirst: Cannot find first on type int"},
        {"{{ addf 0.1 0.2 }} {{ divf 2 3 }} {{ subf 1e-9 1 }} {{ mulf -4.35 100 }}",
         "0.3 0.6666666666666667 -0.999999999 -435"},
        {"{{ snakecase `Bld4Floor3rd` }} {{ kebabcase `HTTP20xOK` }} {{ camelcase `_complex__case_` }}",
         "bld4_floor_3rd http-20x-ok _Complex_Case_"},
        {"{{ $a := append (list 1) 2 }}{{ $b := append $a 3 }}{{ $c := append $a 4 }}{{ $a }}{{ $b }}{{ $c }}",
         "[1 2][1 2 3][1 2 4]"},
        {"{{ derivePassword 1 `long` `example phrase` `user` `example.com` }}", "Dima2#CabvXalo"},
        {"{{ encryptAES `k` `text` | decryptAES `k` }} {{ b32enc `abcdef` | b32dec }}", "text abcdef"},
        {"{{ $d := dict }}{{ set $d `d` $d | toJson }}",
         "error calling toJson: the value contains itself, or nests more than 1000 levels deep"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_str(render(arena, cases[i].text), cases[i].expected);
}

TEST(ranges_contain_versions)
{
    static const struct {
        const char *range, *version;
        bool contains;
    } cases[] = {
        {">=1.19", "v1.28.3-gke.1", false}, {">=1.19-0", "v1.28.3-gke.1", true},
        {"^0.2.3", "0.3.0", false},         {"1.2 - 1.4", "1.4.9", true},
        {">1.2", "1.2.5", false},           {"<1 || >=3, <4", "3.1", true},
        {"!=1.x", "1.5.0", false},          {">=1,", "2", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(semver_satisfies(str_from(cases[i].range), str_from(cases[i].version)), cases[i].contains);
}

TEST(decrypting_with_the_wrong_key_size_fails)
{
    Str plain;
    Error err;
    assert_false(crypto_aes_cbc_decrypt(arena, STR("short"), STR("0123456789abcdef"), STR(""), &plain, &err));
    assert_string_equal(err.message, "crypto/aes: invalid key size 5");
}

TEST_MAIN(TEST_CASE(gives_sprig_s_results), TEST_CASE(ranges_contain_versions),
          TEST_CASE(decrypting_with_the_wrong_key_size_fails))
