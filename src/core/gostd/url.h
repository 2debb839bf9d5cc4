// Go's net/url: parsing, escaping and printing URLs, with its error texts.
#pragma once

#include "core/base/arena.h"
#include "core/base/buf.h"
#include "core/base/error.h"
#include "core/base/str.h"

// scheme://username:password@host/path?query#fragment, or scheme:opaque?query#fragment.
// Parts are held decoded, unless they are called raw.
typedef struct {
    Str scheme;  // in lower case
    Str opaque;
    Str username, password;
    Str host;  // with its port, and an IPv6 address's brackets
    Str path, fragment;
    Str raw_path, raw_fragment;  // as written, used for printing while they still decode to the above
    Str raw_query;
    bool has_user, has_password;
    bool force_query;  // ended in a bare '?'
    bool omit_host;    // scheme:/path
} Url;

// Any URL, relative ones too.
bool url_parse(Arena *arena, Str text, Url *out, Error *err);

// An absolute URL or an absolute path, as in an HTTP request. '#' has no meaning there.
bool url_parse_request_uri(Arena *arena, Str text, Url *out, Error *err);

Str url_hostname(const Url *url);  // without port and brackets
Str url_port(const Url *url);
Str url_escaped_path(Arena *arena, const Url *url);
Str url_userinfo(Arena *arena, const Url *url);  // username[:password], escaped
Str url_string(Arena *arena, const Url *url);

// Which characters stand for themselves depends on the part.
typedef enum {
    URL_PATH,
    URL_PATH_SEGMENT,
    URL_QUERY_COMPONENT,  // a space is '+'
    URL_USERINFO,
    URL_HOST,
    URL_ZONE,
    URL_FRAGMENT,
} UrlPart;

void url_escape(Buf *out, Str text, UrlPart part);
bool url_unescape(Arena *arena, Str text, UrlPart part, Str *out, Error *err);

// Takes the next key=value off a raw query. Malformed pairs are skipped, as URL.Query does.
bool url_query_next(Arena *arena, Str *query, Str *key, Str *value);
