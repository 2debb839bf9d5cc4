// What the unit tests share: cmocka, an arena for each test, and seeded random numbers.
//
//     TEST(trims_blanks) { assert_str(str_trim_space(STR(" a ")), "a"); }
//     TEST_MAIN(TEST_CASE(trims_blanks))
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/base/str.h"
#include "core/base/thread.h"

// The body sees `Arena *arena`, which is freed afterwards, even if the test fails.
#define TEST(name) \
    static void name##_body(Arena *arena); \
    static void name(void **state) \
    { \
        name##_body(*state); \
    } \
    static void name##_body(__attribute__((unused)) Arena *arena)

#define TEST_CASE(name) cmocka_unit_test_setup_teardown(name, unit_set_up, unit_tear_down)

#define TEST_MAIN(...) \
    int main(void) \
    { \
        thread_enlarge_main_stack(); \
        const struct CMUnitTest tests[] = {__VA_ARGS__}; \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

#define assert_str(actual, expected) assert_string_equal(str_to_c(arena, actual), expected)

static inline int unit_set_up(void **state)
{
    *state = HEAP_NEW(Arena, 1);
    return 0;
}

static inline int unit_tear_down(void **state)
{
    arena_free(*state);
    free(*state);
    return 0;
}

// A number below `bound`. The same seed always gives the same sequence.
static inline uint32_t random_below(uint64_t *seed, size_t bound)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*seed >> 33) % bound);
}

#define RANDOM_ITEM(seed, array) ((array)[random_below(seed, COUNT_OF(array))])
