#include "fleet/policy/rewrite.h"

#include <assert.h>

#include "core/base/ascii.h"
#include "fleet/policy/functions.h"
#include "lang/regex/regex.h"

static size_t base64_length(Str text)
{
    size_t length = 0;
    while (length < text.len && (ascii_is_alnum(text.ptr[length]) || str_contains_byte(STR("+/="), text.ptr[length])))
        length++;
    return length;
}

bool rewrite_decrypt(Arena *arena, Resolver *resolver, Str *text, Error *err)
{
    Str prefix = STR(ENCRYPTED_PREFIX), rest = *text;
    if (resolver->on_hub || !resolver->find_cipher || !str_contains(rest, prefix))
        return true;
    Cipher cipher;
    if (!resolver->find_cipher(resolver->cipher_context, &cipher, err))
        return false;
    Buf out = {.arena = arena};
    for (size_t start; (start = str_index(rest, prefix)) != STR_NOT_FOUND;) {
        buf_add(&out, str_slice(rest, 0, start));
        rest = str_skip(rest, start + prefix.len);
        Str encoded = str_slice(rest, 0, base64_length(rest)), plain = prefix;
        if (encoded.len && !cipher_reveal(arena, &cipher, encoded, &plain, err))
            return error_wrap(err, "decryption of " ENCRYPTED_PREFIX "%.*s failed", STR_ARG(encoded));
        secrecy_note(resolver->secrecy, plain);
        buf_add(&out, str_replace_all(arena, plain, STR("\n"), STR("\\n")));
        rest = str_skip(rest, encoded.len);
    }
    buf_add(&out, rest);
    *text = buf_str(&out);
    return true;
}

// A pattern around one action, whose inside is `action`. The action is a group of its own.
static const Regex *around_action(Arena *arena, const char *before, const char *action, const char *after, bool on_hub)
{
    const char *mark = on_hub ? "hub" : "";
    Str pattern = str_format(arena, "%s(\\{\\{%s%s%s\\}\\})%s", before, mark, action, mark, after);
    const Regex *regex = regex_compile(arena, pattern, NULL);
    assert(regex);
    return regex;
}

static Str unquote_typed_values(Arena *arena, Str text, bool on_hub)
{
    static const char *const signs[] = {"toInt", "toBool", "toLiteral", "copyConfigMapData", "copySecretData"};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        any |= str_contains(text, str_from(signs[i]));
    if (!any)
        return text;
    const Regex *value =
        around_action(arena, ":\\s+(?:[|>]-?\\s+)?'?\\s*",
                      ".*(?:\\|\\s*to(?:Int|Bool|Literal)|copy(?:ConfigMap|Secret)Data).*", "(?:\\s*')?", on_hub);
    return regex_replace_all(arena, value, text, STR(": $1"));
}

static Str expand_autoindent(Arena *arena, Str text, bool on_hub)
{
    if (!str_contains(text, STR("autoindent")))
        return text;
    Buf out = {.arena = arena};
    const char *copied = text.ptr;
    RegexScan scan = regex_scan(arena, around_action(arena, "( *)['\"]?", ".*\\| *(autoindent) *-?", "", on_hub), text);
    while (regex_next(&scan)) {
        Str word = scan.groups[3];
        buf_add(&out, str_between(copied, word.ptr));
        buf_printf(&out, "indent %d", (int)scan.groups[1].len - (on_hub ? HUB_EXTRA_INDENT : 0));
        copied = word.ptr + word.len;
    }
    buf_add(&out, str_between(copied, text.ptr + text.len));
    return buf_str(&out);
}

Str rewrite_actions(Arena *arena, Str text, bool on_hub)
{
    return expand_autoindent(arena, unquote_typed_values(arena, text, on_hub), on_hub);
}
