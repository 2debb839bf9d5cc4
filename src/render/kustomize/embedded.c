#include "render/kustomize/embedded.h"

#include "core/doc/json_write.h"
#include "core/doc/yaml.h"
#include "core/doc/yaml_write.h"

const Node *embedded_parse(Arena *arena, const Node *string)
{
    const Node *parsed = yaml_parse(arena, node_string(string), DIALECT_YAML_V3, NULL);
    return node_is_scalar(parsed) ? NULL : parsed;
}

// Text that is edited in place, from its start to its end.
typedef struct {
    Buf *out;
    Str text;
    size_t copied;
} Splice;

static size_t offset_of(Str text, const Node *node)
{
    size_t offset = 0;
    for (uint32_t line = 1; line < node->line && offset < text.len; offset++)
        line += text.ptr[offset] == '\n';
    return MIN(offset + node->column - 1, text.len);
}

// Works only for a scalar that is spelt as it reads, on one line, and for new text that needs no escapes.
static bool splice_scalar(Splice *splice, const Node *old, const Node *value)
{
    bool is_quoted = old->style == STYLE_SINGLE_QUOTED || old->style == STYLE_DOUBLE_QUOTED;
    size_t start = MIN(offset_of(splice->text, old) + is_quoted, splice->text.len);
    Str text = node_text(value);
    bool is_simple = is_quoted ? !str_contains_any(text, "\"'\\\n")
                               : node_equal(yaml_parse(splice->out->arena, text, DIALECT_YAML_V3, NULL), value) &&
                                     !str_contains_any(text, ",[]{}\n");
    if (!is_simple || old->len == 0 || start < splice->copied ||
        !str_has_prefix(str_skip(splice->text, start), node_text(old)))
        return false;
    buf_add(splice->out, str_slice(splice->text, splice->copied, start));
    buf_add(splice->out, text);
    splice->copied = start + old->len;
    return true;
}

static bool splice_changes(Splice *splice, const Node *old, const Node *changed)
{
    if (old == changed)
        return true;
    if (node_is_scalar(old) && node_is_scalar(changed))
        return splice_scalar(splice, old, changed);
    if (!old || old->kind != changed->kind || old->len != changed->len)
        return false;
    FOR_ITEMS (item, changed)
        if (!splice_changes(splice, old->items[item_index], item))
            return false;
    FOR_MEMBERS (member, changed)
        if (!splice_changes(splice, node_get(old, member_name(member)), member->value))
            return false;
    return true;
}

// kustomize lays the YAML out afresh, but keeps its comments and each scalar's spelling. Our writer keeps neither, so
// where that would show, the text is edited in place if it can be.
static Str written_yaml(Arena *arena, Str text, const Node *parsed, const Node *changed)
{
    YamlWriteOptions layout = {YAML_WRITE_V3, .indent = 2, .compact_lists = true, .keep_order = true};
    Buf afresh = {.arena = arena}, edited = {.arena = arena};
    yaml_write(&afresh, changed, layout, NULL);
    Splice splice = {&edited, text};
    bool would_show = str_contains_any(text, "#\"'[{") || str_contains_byte(buf_str(&afresh), '"');
    if (!would_show || !splice_changes(&splice, parsed, changed))
        return buf_str(&afresh);
    buf_add(&edited, str_skip(text, splice.copied));
    return buf_str(&edited);
}

const Node *embedded_write(Arena *arena, const Node *string, const Node *parsed, const Node *changed)
{
    Str text = node_string(string);
    Buf out = {.arena = arena};
    char first = str_trim_space(text).ptr[0];
    bool is_indented = str_contains_byte(text, '\n') && str_contains(text, STR("  "));
    if (first == '{' || first == '[')
        json_add(&out, changed, JSON_AS_GO | (is_indented ? JSON_INDENT : 0));
    else
        buf_add(&out, written_yaml(arena, text, parsed, changed));
    return node_place(node_new_string(arena, str_trim_space(buf_str(&out))), string);
}
