// Validating and mutating webhook configurations.
#include "api/builtin/admissionregistration/shared.h"

#include "core/doc/literal.h"
#include "core/gostd/url.h"

static void check_url(Findings *findings, const Field *field)
{
    static const char form[] = "; desired format: https://host[/path]";
    Arena *arena = findings->arena;
    Url url;
    Error err;
    if (!url_parse(arena, text_of(field), &url, &err)) {
        cause_required(findings, field, "url must be a valid URL: %s%s", err.message, form);
        return;
    }
    if (!str_is(url.scheme, "https"))
        cause_invalid_as(findings, field, string_shown(arena, url.scheme), "'https' is the only allowed URL scheme%s",
                         form);
    if (url.host.len == 0)
        cause_invalid_blank(findings, field, "host must be specified%s", form);
    if (url.has_user)
        cause_invalid_as(findings, field, string_shown(arena, url_userinfo(arena, &url)),
                         "user information is not permitted in the URL");
    if (url.fragment.len)
        cause_invalid_as(findings, field, string_shown(arena, url.fragment), "fragments are not permitted in the URL");
    if (url.raw_query.len)
        cause_invalid_as(findings, field, string_shown(arena, url.raw_query),
                         "query parameters are not permitted in the URL");
}

static void check_service_path(Findings *findings, const Field *path)
{
    Str text = text_of(path);
    if (str_is(text, "/"))
        return;
    if (text.ptr[0] != '/')
        cause_invalid(findings, path, "must start with a '/'");
    StrList segments = str_split(findings->arena, str_trim_suffix(str_skip(text, 1), STR("/")), STR("/"));
    for (size_t i = 0; i < segments.len; i++) {
        NameProblems problems =
            segments.items[i].len ? name_problems(NAME_DNS_SUBDOMAIN, segments.items[i]) : (NameProblems){0};
        if (segments.items[i].len == 0)
            cause_invalid(findings, path, "segment[%zu] may not be empty", i);
        FOR_EACH (problem, &problems)
            cause_invalid(findings, path, "segment[%zu]: %s", i, *problem);
    }
}

static void check_service_port(Findings *findings, const Field *port)
{
    if (int_of(port) < 1 || int_of(port) > 65535)
        cause_invalid(findings, port, "port is not valid: must be between 1 and 65535, inclusive");
}

// The server reports each of these at the other's path.
static void check_service_names(Findings *findings, const Field *service)
{
    check_is_set(findings, FIELD_AS(FIELD(service, "name"), service, "namespace"));
    check_is_set(findings, FIELD_AS(FIELD(service, "namespace"), service, "name"));
}

static void check_client_config(Findings *findings, const Field *config)
{
    static const Rule service[] = {
        RULE("", ALWAYS, .check = check_service_names),
        RULE("port", ALWAYS, .check = check_service_port),
        RULE("path", IF_SET, .check = check_service_path),
        END,
    };
    static const Rule rules[] = {RULE("url", IF_PRESENT, .check = check_url),
                                 RULE("service", IF_PRESENT, .rules = service), END};
    if (count_present(config->node, "url|service") == 1)
        check_rules(findings, config, rules);
    else
        cause_required(findings, config, "exactly one of url or service is required");
}

static void check_review_versions(Findings *findings, const Field *versions)
{
    Map seen = {0};
    FOR_FIELD_ITEMS (version, versions) {
        if (map_add(findings->arena, &seen, text_of(version)))
            check_name(findings, version, NAME_DNS_1035_LABEL);
        else
            cause_invalid(findings, version, "duplicate version");
    }
    if (!map_find(&seen, STR("v1")) && !map_find(&seen, STR("v1beta1")))
        cause_invalid(findings, versions, "must include at least one of v1, v1beta1");
}

static void check_timeout(Findings *findings, const Field *seconds)
{
    if (int_of(seconds) < 1 || int_of(seconds) > 30)
        cause_invalid(findings, seconds, "the timeout value must be between 1 and 30 seconds");
}

static void check_webhooks(const Review *review)
{
    static const Rule rules[] = {
        RULE("name", ALWAYS, .check = check_fully_qualified_name),
        RULE("rules", EACH, .check = check_rule_with_operations),
        RULE("failurePolicy", ALWAYS, .one_of = "Fail|Ignore"),
        RULE("matchPolicy", ALWAYS, .one_of = "Equivalent|Exact"),
        RULE("sideEffects", REQUIRED_PRESENT, "must specify one of None, NoneOnDryRun", .one_of = "None|NoneOnDryRun"),
        RULE("timeoutSeconds", ALWAYS, .check = check_timeout),
        RULE("namespaceSelector", IF_SET, .check = check_label_selector),
        RULE("objectSelector", IF_SET, .check = check_label_selector),
        RULE("reinvocationPolicy", IF_PRESENT, .one_of = "IfNeeded|Never"),
        RULE("clientConfig", ALWAYS, .check = check_client_config),
        RULE("admissionReviewVersions", REQUIRED, "must specify one of v1, v1beta1", .check = check_review_versions),
        END,
    };
    const Field *webhooks = FIELD(review->root, "webhooks");
    ExpressionScope scope = {review->findings};
    check_unique(review->findings, webhooks, "name");
    FOR_FIELD_ITEMS (webhook, webhooks) {
        check_rules(review->findings, webhook, rules);
        check_match_conditions(&scope, FIELD(webhook, "matchConditions"));
    }
}

const KindRules webhook_kinds[] = {
    {STR_INIT("ValidatingWebhookConfiguration"), "v1", .plain_finalizers = true, .check = check_webhooks},
    {STR_INIT("MutatingWebhookConfiguration"), "v1", .plain_finalizers = true, .check = check_webhooks},
    END,
};
