#include "fleet/policy/secrecy.h"

#include "api/kube/object.h"
#include "core/gostd/base64.h"
#include "core/gostd/strconv.h"

// Blotting out a shorter value would garble the message, and its gaps would give the value away.
enum { SHORTEST_SECRET = 4 };

static void note_form(Secrecy *secrecy, Str form)
{
    if (form.len >= SHORTEST_SECRET && !map_find(&secrecy->values, form))
        map_add(secrecy->arena, &secrecy->values, str_copy(secrecy->arena, form));
}

void secrecy_note(Secrecy *secrecy, Str value)
{
    secrecy->used = true;
    if (map_find(&secrecy->values, value))
        return;
    Str quoted = str_from(strconv_quote(secrecy->arena, value)), decoded;
    note_form(secrecy, value);
    note_form(secrecy, str_slice(quoted, 1, quoted.len - 1));
    if (base64_decode(secrecy->arena, value, &decoded, NULL) && decoded.len && utf8_is_valid(decoded))
        secrecy_note(secrecy, decoded);
}

void secrecy_note_object(Secrecy *secrecy, const Node *object)
{
    if (!object_is_secret(object))
        return;
    secrecy->used = true;
    FOR_MEMBERS (member, node_get(object, STR("data")))
        secrecy_note(secrecy, node_text(member->value));
    FOR_MEMBERS (member, node_get(object, STR("stringData")))
        secrecy_note(secrecy, node_text(member->value));
}

Str secrecy_scrub(const Secrecy *secrecy, Str text)
{
    FOR_EACH (entry, &secrecy->values)
        if (str_contains(text, entry->key))
            text = str_replace_all(secrecy->arena, text, entry->key, STR("[redacted]"));
    return text;
}
