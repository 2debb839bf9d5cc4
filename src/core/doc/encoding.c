#include "core/doc/encoding.h"

#include "core/gostd/utf8.h"

Encoding encoding_take_mark(Str *bytes)
{
    static const Str marks[] = {STR_INIT("\xEF\xBB\xBF"), STR_INIT("\xFF\xFE"), STR_INIT("\xFE\xFF")};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (str_has_prefix(*bytes, marks[i])) {
            *bytes = str_skip(*bytes, marks[i].len);
            return (Encoding)i;
        }
    }
    return ENCODING_UTF8;
}

static Rune code_unit(Str bytes, size_t at, Encoding encoding)
{
    unsigned char first = (unsigned char)bytes.ptr[at], second = (unsigned char)bytes.ptr[at + 1];
    return encoding == ENCODING_UTF16_BIG ? first << 8 | second : second << 8 | first;
}

void encoding_add_utf16(Buf *out, Str *bytes, Encoding encoding, bool is_last)
{
    while (bytes->len >= (is_last ? 2 : 4)) {
        Rune rune = code_unit(*bytes, 0, encoding);
        Rune paired = bytes->len >= 4 ? utf16_combine(rune, code_unit(*bytes, 2, encoding)) : RUNE_REPLACEMENT;
        buf_add_rune(out, paired == RUNE_REPLACEMENT ? rune : paired);
        *bytes = str_skip(*bytes, paired == RUNE_REPLACEMENT ? 2 : 4);
    }
    if (is_last && bytes->len) {
        buf_add_rune(out, RUNE_REPLACEMENT);
        *bytes = STR("");
    }
}

Str encoding_to_utf8(Arena *arena, Str bytes)
{
    Encoding encoding = encoding_take_mark(&bytes);
    if (encoding == ENCODING_UTF8)
        return utf8_repair(arena, bytes);
    Buf text = {.arena = arena};
    encoding_add_utf16(&text, &bytes, encoding, true);
    return buf_finish(&text);
}
