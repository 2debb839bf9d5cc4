// URLs: absolute ones, or absolute paths.
#include "core/gostd/url.h"

#include "api/kubecel/libraries.h"
#include "core/gostd/strconv.h"

typedef struct {
    Url parts;
    Str text, escaped_path;  // as they print
} UrlValue;

static const UrlValue *url_of(CelValue value)
{
    return value.opaque;
}

static CelValue urls_equal(CelEval *eval, CelValue a, CelValue b)
{
    return kubecel_same_type(a, b) ? cel_equal(eval, cel_string(url_of(a)->text), cel_string(url_of(b)->text))
                                   : cel_no_overload();
}

static void write_url(Buf *out, const void *value)
{
    buf_add_c(out, "url(");
    strconv_add_quoted(out, ((const UrlValue *)value)->text);
    buf_add_byte(out, ')');
}

static const CelOpaqueClass url_class = {urls_equal, write_url};
static const CelType url_type = {CEL_OPAQUE, .name = STR_INIT("kubernetes.URL"), .opaque = &url_class};

static CelValue is_url(const CelCall *call)
{
    AUTO_ARENA Arena scratch = {0};
    return cel_bool(kubecel_spend_on_text(call, 0) &&
                    url_parse_request_uri(&scratch, cel_arg_text(call, 0), &(Url){0}, NULL));
}

// The stricter parser judges the text, and the other then separates its fragment.
static CelValue to_url(const CelCall *call)
{
    Arena *arena = call->eval->arena;
    UrlValue url;
    Error err;
    if (!url_parse_request_uri(arena, cel_arg_text(call, 0), &url.parts, &err) ||
        !url_parse(arena, cel_arg_text(call, 0), &url.parts, &err))
        return cel_error(call->eval, "URL parse error during conversion from string: %s", err.message);
    url.text = url_string(arena, &url.parts);
    url.escaped_path = url_escaped_path(arena, &url.parts);
    return cel_opaque(call->eval, &url_type, &url, sizeof url);
}

static CelValue get_scheme(const CelCall *call)
{
    return cel_string(url_of(call->args[0])->parts.scheme);
}

static CelValue get_host(const CelCall *call)
{
    return cel_string(url_of(call->args[0])->parts.host);
}

static CelValue get_hostname(const CelCall *call)
{
    return cel_string(url_hostname(&url_of(call->args[0])->parts));
}

static CelValue get_port(const CelCall *call)
{
    return cel_string(url_port(&url_of(call->args[0])->parts));
}

static CelValue get_escaped_path(const CelCall *call)
{
    return cel_string(url_of(call->args[0])->escaped_path);
}

static CelValue get_query(const CelCall *call)
{
    CelEval *eval = call->eval;
    Str query = url_of(call->args[0])->parts.raw_query, key, value;
    Map values = {0};
    cel_spend(eval, 32 * query.len);
    while (!cel_halted(eval) && url_query_next(eval->arena, &query, &key, &value)) {
        MapEntry *entry = map_entry(eval->arena, &values, key);
        if (!entry->value)
            entry->value = ARENA_NEW(eval->arena, StrList, 1);
        VEC_PUSH(eval->arena, (StrList *)entry->value, value);
    }
    CelValue map = cel_map_new(eval);
    FOR_EACH (entry, &values)
        cel_map_put(eval, map, cel_string(entry->key), cel_string_list(eval, *(StrList *)entry->value));
    return map;
}

static const CelCost url_cost = {cel_estimate_copying, cel_cost_reading, .by_name = true};

static const CelOverload urls[] = {
    {"url", "(string) URL", to_url, &url_cost},
    {"isURL", "(string) bool", is_url},
    {"getScheme", "URL.() string", get_scheme},
    {"getHost", "URL.() string", get_host},
    {"getHostname", "URL.() string", get_hostname},
    {"getPort", "URL.() string", get_port},
    {"getEscapedPath", "URL.() string", get_escaped_path},
    {"getQuery", "URL.() map(string, list(string))", get_query},
    {0},
};

const CelLibrary kubecel_url_library = {urls, .types = {&url_type}};
