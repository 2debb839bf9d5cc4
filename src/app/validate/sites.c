#include "app/validate/sites.h"

#include "app/validate/rendered.h"
#include "core/base/sort.h"
#include "render/input/files.h"

static void review_manifests(SiteReview *review, Arena *arena, const SiteCluster *cluster, ReportPart *part)
{
    Arena *lasting = review->registry.arena;
    FOR_EACH (extra, &cluster->extras) {
        // The parts of a merged MachineConfig are what a person can mend.
        if (extra->fate == EXTRA_FILTERED || extra->path.len == 0)
            continue;
        uint64_t hash = str_hash(node_string(extra->manifest->text));
        Str key = str_concat(arena, (Str){(const char *)&hash, sizeof hash}, extra->path);
        if (map_find(&review->judged, key))
            continue;
        map_add(lasting, &review->judged, str_copy(lasting, key));
        validation_review(review->cluster, arena, &(FoundObject){{extra->manifest->object}}, part);
    }
}

static void review_cluster(SiteReview *review, Arena *arena, const SiteCluster *cluster, ReportPart *part)
{
    if (!node_bool(node_get(cluster->settings, STR("extramanifestonly"))))
        FOR_EACH (resource, &cluster->resources)
            validation_review(review->hub, arena, &(FoundObject){{*resource}}, part);
    review_manifests(review, arena, cluster, part);
}

static int compare_lines(const void *a, const void *b, void *context)
{
    (void)context;
    uint32_t first = ((const Cause *)a)->position.line, second = ((const Cause *)b)->position.line;
    return (first > second) - (first < second);
}

void site_review_document(SiteReview *review, Render *render, const Node *document, ReportPart *part)
{
    Arena *arena = render->arena;
    Findings findings = {.arena = arena};
    Site site;
    if (site_read(render, document, &site)) {
        site_check(&findings, &site);
        site_check_unique(&findings, &review->registry, &site);
        site_generate(render, review->options, &site);
    }
    sort_stable(findings.causes.items, findings.causes.len, sizeof(Cause), compare_lines, NULL);
    Result result = result_about(document);
    result.causes = findings.causes;
    result.status = findings.causes.len ? STATUS_INVALID : STATUS_VALID;
    result_add_render(arena, &result, render);
    report_add(review->hub->report, part, &result);
    FOR_EACH (cluster, &site.clusters)
        if (!render->failed)
            review_cluster(review, arena, cluster, part);
}

void site_review_file(SiteReview *review, Render *render, Str path, ReportPart *part)
{
    const Source *source = render_read_uncached(render, path);
    const Node *document = NULL;
    if (source && render_parse_first(render, source, DIALECT_YAML_V3, &document) && node_is_null(document))
        render_fail(render, NULL, "the file holds no SiteConfig");
    if (!render->failed) {
        site_review_document(review, render, document, part);
        return;
    }
    Cause cause = {source ? CAUSE_SYNTAX : CAUSE_UNREADABLE, .message = render->failure.text,
                   .position = render->failure.position};
    report_add(review->hub->report, part,
               &(Result){path, .status = source ? STATUS_INVALID : STATUS_ERROR, .causes = {&cause, 1}});
}
