#include "core/gostd/strconv.h"
#include "core/gostd/unicode.h"
#include "unit.h"

TEST(classifies_runes)
{
    assert_string_equal(unicode_category(0x03A9), "Lu");
    assert_string_equal(unicode_category(0x1F6DC), "So");  // new in Unicode 15
    assert_string_equal(unicode_category(RUNE_MAX), "Cn");
    assert_true(unicode_is_digit(0x0660) && unicode_is_space(0x85));
    assert_false(unicode_is_space(0x200B) || unicode_is_print(0xA0));
    assert_string_equal(strconv_quote(arena, STR("\u00E9\u200B")), "\"\u00E9\\u200b\"");
    assert_str(unicode_trim_space(STR("\u00A0 a b\u2003")), "a b");
}

TEST(maps_case)
{
    assert_int_equal(unicode_to_upper(0x0101), 0x0100);
    assert_int_equal(unicode_to_upper(0x0100), 0x0100);
    assert_int_equal(unicode_to_lower(0x0130), 'i');
    assert_int_equal(unicode_to_title(0x01C6), 0x01C5);
    assert_int_equal(unicode_simple_fold('k'), 0x212A);
    assert_int_equal(unicode_simple_fold(0x212A), 'K');
    assert_int_equal(unicode_simple_fold(0x0130), 0x0130);
}

TEST(a_byte_beyond_ascii_is_seen_wherever_it_stands)
{
    for (size_t len = 0; len <= 40; len++) {
        char *text = memset(arena_bytes(arena, len + 1), 0x7F, len);
        assert_true(utf8_is_ascii((Str){text, len}));
        for (size_t i = 0; i < len; i++) {
            text[i] = '\x80';
            assert_false(utf8_is_ascii((Str){text, len}));
            text[i] = 0x7F;
        }
    }
}

TEST_MAIN(TEST_CASE(a_byte_beyond_ascii_is_seen_wherever_it_stands), TEST_CASE(classifies_runes), TEST_CASE(maps_case))
