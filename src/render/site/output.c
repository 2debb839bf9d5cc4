#include "render/site/output.h"

#include "core/base/path.h"
#include "core/gostd/strconv.h"

bool site_resource_files(Render *render, const Site *site, OutputFileList *files)
{
    Arena *arena = render->arena;
    Str site_name = node_string_at(site->config, "metadata.name");
    FOR_EACH (cluster, &site->clusters)
        FOR_EACH (resource, &cluster->resources) {
            const Node *kind = node_at(*resource, "kind"), *name = node_at(*resource, "metadata.name");
            if (!node_is(kind, NODE_STRING) || !node_is(name, NODE_STRING))
                return render_fail(render, *resource, "-outPath needs a kind and a metadata.name to name the file");
            Str file = str_format(arena, "./%.*s/%.*s_%s_%.*s.yaml", STR_ARG(site_name), STR_ARG(cluster->name),
                                  str_to_lower(arena, node_string(kind)).ptr, STR_ARG(node_string(name)));
            Buf text = {.arena = arena};
            site_write_resource(arena, &text, cluster, *resource);
            VEC_PUSH(arena, files, (OutputFile){path_clean(arena, file), buf_str(&text), name});
        }
    return true;
}

void site_write_error(Buf *out, Str text, const Node *document, Str message)
{
    buf_add_c(out, "---\n\n");
    if (node_is(document, NODE_MAP) && document->style == STYLE_FLOW && document->len) {
        site_write_yaml(out, document);  // A key cannot follow a closing brace.
    } else {
        buf_add(out, str_trim_right(text, "\n "));
        buf_add_byte(out, '\n');
    }
    buf_add_c(out, "siteConfigError: ");
    strconv_add_quoted(out, message);
    buf_add_byte(out, '\n');
}
