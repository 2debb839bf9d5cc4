#include "app/report/terminal.h"

#include <unistd.h>

#include "core/base/file.h"
#include "core/gostd/utf8.h"

const Palette *terminal_no_colour(void)
{
    static const Palette plain = {"", "", "", "", "", "", "", ""};
    return &plain;
}

const Palette *terminal_palette(int descriptor)
{
    static const Palette colour = {"\033[1m",    "\033[2m",    "\033[1;31m", "\033[1;33m",
                                   "\033[1;32m", "\033[1;34m", "\033[1;36m", "\033[0m"};
    bool wanted = !str_from(getenv("NO_COLOR")).len && !str_is(str_from(getenv("TERM")), "dumb");
    return wanted && isatty(descriptor) ? &colour : terminal_no_colour();
}

static bool changes_direction_or_line(Rune rune)
{
    return (rune >= 0x2028 && rune <= 0x202E) || (rune >= 0x2066 && rune <= 0x2069);
}

// Moves over what needs no thought, which is nearly all.
static void add_plain_prefix(Buf *out, Str *text)
{
    size_t count = 0;
    while (count < text->len && text->ptr[count] >= ' ' && text->ptr[count] <= '~' && text->ptr[count] != '#')
        count++;
    buf_add(out, str_slice(*text, 0, count));
    *text = str_skip(*text, count);
}

void terminal_add_text(Buf *out, Str text)
{
    add_plain_prefix(out, &text);
    for (Rune rune; utf8_next(&text, &rune); add_plain_prefix(out, &text)) {
        if (rune == '\t')
            buf_add_byte(out, ' ');
        else if (rune == '\n')
            buf_add_c(out, "\\n");
        else if (rune == '#' && str_has_prefix(text, STR("#[")))  // GitHub's runner obeys ##[ anywhere in a line.
            buf_add_c(out, "\\x23");
        else if (rune < ' ' || (rune >= 0x7F && rune < 0xA0))
            buf_printf(out, "\\x%02x", (unsigned)rune);
        else if (changes_direction_or_line(rune))
            buf_printf(out, "\\u%04x", (unsigned)rune);
        else
            buf_add_rune(out, rune);
    }
}

void terminal_add_file_name(Buf *out, Str name)
{
    if (str_has_prefix(str_trim_space(name), STR("::")))
        buf_add_c(out, "./");
    terminal_add_text(out, name);
}

void terminal_add_lines(Buf *out, Str text)
{
    Str line;
    while (str_cut(text, '\n', &line, &text)) {
        terminal_add_text(out, line);
        buf_add_byte(out, '\n');
    }
    terminal_add_text(out, line);
}

void terminal_write_diagnostic(Str text)
{
    if (!file_write_all(STDERR_FILENO, "stderr", text, NULL))
        return;
}
