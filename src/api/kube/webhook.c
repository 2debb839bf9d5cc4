#include "api/kube/webhook.h"

#include "api/kube/names.h"
#include "core/gostd/url.h"

#define DESIRED_FORMAT "; desired format: https://host[/path]"

void check_webhook_url(Findings *findings, const Field *field)
{
    Arena *arena = findings->arena;
    Url url;
    Error err;
    if (!url_parse(arena, node_string(field->node), &url, &err)) {
        cause_required(findings, field, "url must be a valid URL: %s" DESIRED_FORMAT, err.message);
        return;
    }
    const struct {
        bool is_wrong;
        Str part;
        const char *problem;
    } checks[] = {
        {!str_is(url.scheme, "https"), url.scheme, "'https' is the only allowed URL scheme" DESIRED_FORMAT},
        {url.host.len == 0, url.host, "host must be specified" DESIRED_FORMAT},
        {url.has_user, url_userinfo(arena, &url), "user information is not permitted in the URL"},
        {url.fragment.len > 0, url.fragment, "fragments are not permitted in the URL"},
        {url.raw_query.len > 0, url.raw_query, "query parameters are not permitted in the URL"},
    };
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (checks[i].is_wrong)
            cause_invalid_as(findings, field, string_shown(arena, checks[i].part), "%s", checks[i].problem);
}

// The first character is dropped even if it is no slash.
static void check_path(Findings *findings, const Field *field)
{
    Str path = node_string(field->node);
    if (path.len == 0 || str_is(path, "/"))
        return;
    if (path.ptr[0] != '/')
        cause_invalid(findings, field, "must start with a '/'");
    StrList segments = str_split(findings->arena, str_trim_suffix(str_skip(path, 1), STR("/")), STR("/"));
    for (size_t i = 0; i < segments.len; i++) {
        NameProblems problems = name_problems(NAME_DNS_SUBDOMAIN, segments.items[i]);
        if (segments.items[i].len == 0)
            cause_invalid(findings, field, "segment[%zu] may not be empty", i);
        for (size_t j = 0; segments.items[i].len > 0 && j < problems.len; j++)
            cause_invalid(findings, field, "segment[%zu]: %s", i, problems.items[j]);
    }
}

void check_webhook_service(Findings *findings, const Field *service)
{
    const Field *names[] = {FIELD(service, "name"), FIELD(service, "namespace")}, *port = FIELD(service, "port");
    for (size_t i = 0; i < COUNT_OF(names); i++)  // Upstream's callers hand these two over the wrong way round.
        if (node_string(names[i]->node).len == 0)
            cause_required(findings, FIELD_AS(names[i], service, i == 0 ? "namespace" : "name"), NULL);
    if (port->node && (node_int(port->node) < 1 || node_int(port->node) > UINT16_MAX))
        cause_invalid(findings, port, "port is not valid: must be between 1 and 65535, inclusive");
    check_path(findings, FIELD(service, "path"));
}
