#include "unit.h"

#include "api/kube/quantity.h"

static Quantity parsed(const char *text)
{
    Quantity quantity;
    assert_true(quantity_parse(str_from(text), &quantity, NULL));
    return quantity;
}

TEST(the_canonical_form)
{
    static const char *const rows[][2] = {
        {"1.5Gi", "1536Mi"},
        {"0.1", "100m"},
        {"1000m", "1"},
        {"1024Ki", "1Mi"},
        {"0.5Ki", "512"},
        {"Gi", "0"},
        {"12e2", "1200"},
        {"1e6", "1e6"},
        {"0.1n", "1n"},
        {"-1.5", "-1500m"},
        {"100Ei", "9223372036854775807"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_str(quantity_text(arena, parsed(rows[i][0])), rows[i][1]);
}

TEST(malformed_quantities_are_refused)
{
    static const char *const rows[] = {"", "1K", "512mi", "1GB", "1e", "1 Gi", "1.2.3", "--1"};
    Quantity quantity;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_false(quantity_parse(str_from(rows[i]), &quantity, NULL));
}

TEST(comparison_is_exact)
{
    static const char *const ascending[] = {
        "-1e99", "-1n", "0", "1n", "1G", "1Gi", "9007199254740992", "9007199254740993", "1e40", "1e2000000000",
    };
    for (size_t i = 0; i < COUNT_OF(ascending); i++)
        for (size_t j = 0; j < COUNT_OF(ascending); j++)
            assert_int_equal(quantity_compare(parsed(ascending[i]), parsed(ascending[j])), (i > j) - (i < j));
    assert_int_equal(quantity_compare(quantity_sum(parsed("512Mi"), parsed("0.5Gi")), parsed("1Gi")), 0);
}

TEST_MAIN(TEST_CASE(the_canonical_form), TEST_CASE(malformed_quantities_are_refused), TEST_CASE(comparison_is_exact))
