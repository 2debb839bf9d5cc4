#include "app/report/xml.h"

#include "core/gostd/utf8.h"

void xml_add_text(Buf *out, Str text)
{
    for (Rune rune; utf8_next(&text, &rune);) {
        if (rune == '<' || rune == '>' || rune == '&')
            buf_add_c(out, rune == '<' ? "&lt;" : rune == '>' ? "&gt;" : "&amp;");
        else if (rune == '"' || rune == '\'')
            buf_printf(out, "&#%d;", rune);
        else if (rune == '\t' || rune == '\n' || rune == '\r')
            buf_printf(out, "&#x%X;", (unsigned)rune);
        else
            buf_add_rune(out, rune < ' ' || rune == 0xFFFE || rune == 0xFFFF ? RUNE_REPLACEMENT : rune);
    }
}

void xml_add_attribute(Buf *out, const char *name, Str value)
{
    buf_printf(out, " %s=\"", name);
    xml_add_text(out, value);
    buf_add_byte(out, '"');
}
