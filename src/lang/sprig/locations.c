// File paths, URLs and host names, all as mere text.
#include "core/base/path.h"
#include "core/gostd/url.h"
#include "lang/sprig/library.h"

static TmplValue base(TmplCall *call)
{
    return tmpl_string(path_base(call->args[0].string));
}

static TmplValue folder(TmplCall *call)
{
    return tmpl_string(path_dir(call->arena, call->args[0].string));
}

static TmplValue clean(TmplCall *call)
{
    return tmpl_string(path_clean(call->arena, call->args[0].string));
}

static TmplValue extension(TmplCall *call)
{
    return tmpl_string(path_extension(call->args[0].string));
}

static TmplValue is_absolute(TmplCall *call)
{
    return tmpl_bool(path_is_absolute(call->args[0].string));
}

static TmplValue parse_url(TmplCall *call)
{
    Url url;
    Error err;
    if (!url_parse(call->arena, call->args[0].string, &url, &err))
        return tmpl_fail(call, "unable to parse url: %s", err.message);
    const struct {
        Str name, text;
    } parts[] = {
        {STR("scheme"), url.scheme},
        {STR("host"), url.host},
        {STR("hostname"), url_hostname(&url)},
        {STR("path"), url.path},
        {STR("query"), url.raw_query},
        {STR("opaque"), url.opaque},
        {STR("fragment"), url.fragment},
        {STR("userinfo"), url.has_user ? url_userinfo(call->arena, &url) : STR("")},
    };
    TmplMap *map = tmpl_map_new(call->arena, COUNT_OF(parts));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        tmpl_map_set(call->arena, map, parts[i].name, tmpl_string(parts[i].text));
    return tmpl_map(map);
}

static Str url_part(TmplCall *call, const char *name)
{
    TmplValue part = tmpl_map_get(call->args[0].map, str_from(name));
    if (part.type && tmpl_kind(part) != TMPL_STRING)
        tmpl_fail(call, "unable to parse %s key, must be of type string, but %s found", name, tmpl_kind_name(part));
    return tmpl_kind(part) == TMPL_STRING ? part.string : STR("");
}

static TmplValue join_url(TmplCall *call)
{
    Url url = {0};
    Error err;
    Str user = url_part(call, "userinfo");
    if (user.len > 0 &&
        !url_parse(call->arena, str_format(call->arena, "proto://%.*s@host", STR_ARG(user)), &url, &err))
        return tmpl_fail(call, "unable to parse userinfo in dict: %s", err.message);
    url.scheme = url_part(call, "scheme");
    url.host = url_part(call, "host");
    url.path = url_part(call, "path");
    url.raw_query = url_part(call, "query");
    url.opaque = url_part(call, "opaque");
    url.fragment = url_part(call, "fragment");
    return tmpl_string(url_string(call->arena, &url));
}

static TmplValue no_address(TmplCall *call)
{
    (void)call;
    return tmpl_string(STR(""));
}

const TmplFunction sprig_location_functions[] = {
    {"base", base, {ARG_STRING}},
    {"clean", clean, {ARG_STRING}},
    {"dir", folder, {ARG_STRING}},
    {"ext", extension, {ARG_STRING}},
    {"isAbs", is_absolute, {ARG_STRING}},
    {"urlJoin", join_url, {ARG_MAP}},
    {"urlParse", parse_url, {ARG_STRING}},
    {"getHostByName", no_address, {ARG_STRING}},
    {0},
};
