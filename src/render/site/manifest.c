#include "render/site/manifest.h"

#include "core/base/path.h"
#include "core/doc/edit.h"
#include "core/doc/yaml_write.h"
#include "render/input/files.h"
#include "render/site/decode.h"

void site_write_yaml(Buf *out, const Node *node)
{
    yaml_write(out, node, (YamlWriteOptions){.dialect = YAML_WRITE_V3_0_1}, NULL);
}

void site_write_data_entry(Arena *arena, Buf *out, const Member *entry)
{
    AUTO_BUF Buf text = {0};
    site_write_yaml(&text, node_with(arena, NULL, STR("data"), node_new_map(arena, entry, 1)));
    buf_add(out, str_trim_prefix(buf_str(&text), STR("data:\n")));
}

const Node *site_annotate(Arena *arena, const Node *object, Str key, const Node *value)
{
    const Node *annotations = node_with(arena, node_at(object, "metadata.annotations"), key, value);
    return node_with_at(arena, object, "metadata.annotations", annotations);
}

const Node *site_mark(Render *render, const Node *object)
{
    static const char *const levels[] = {"metadata", "metadata.annotations"};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        const Node *level = node_at(object, levels[i]);
        if (!node_is_null(level) && level->kind != NODE_MAP)
            return render_refuse(render, level, "%s must be a map", levels[i]);
    }
    return site_annotate(render->arena, object, STR(SITE_MARKER), node_new_string(render->arena, STR("{}")));
}

const SiteManifest *site_manifest_new(Arena *arena, const Node *object)
{
    AUTO_BUF Buf text = {0};
    site_write_yaml(&text, object);
    SiteManifest *manifest = ARENA_NEW(arena, SiteManifest, 1);
    manifest->object = object;
    manifest->text = node_place(node_new_string(arena, str_copy(arena, buf_str(&text))), object);
    return manifest;
}

const SiteManifest *site_manifest_parse(Render *render, const Source *source)
{
    const Node *document;
    if (!render_parse_first(render, source, DIALECT_YAML_V3, &document))
        return NULL;
    if (!node_is(document, NODE_MAP)) {
        render_fail_at(render, document ? node_position(document) : (Position){source},
                       STR("an extra manifest must be a YAML map; every file of the folder is taken for one"));
        return NULL;
    }
    const Node *object = site_mark(render, site_free_map(render->arena, document));
    return object ? site_manifest_new(render->arena, object) : NULL;
}

static const void *load_manifest(Render *render, Str path)
{
    Arena *arena = render->arena;
    const Source *source = render_read(render, path, NULL);
    const SiteManifest *parsed = source && source->text.len ? site_manifest_parse(render, source) : NULL;
    if (!parsed)
        return NULL;
    AUTO_BUF Buf entry = {0};
    site_write_data_entry(arena, &entry, &(Member){node_new_string(arena, path_base(path)), parsed->text});
    SiteManifest *manifest = arena_copy(arena, parsed, sizeof *parsed);
    manifest->entry = str_copy(arena, buf_str(&entry));
    return manifest;
}

const SiteManifest *site_manifest_read(Render *render, Str path, const Node *at)
{
    return render_cached(render, load_manifest, path, at);
}
