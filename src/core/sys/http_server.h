// A small HTTP server for pages that machines poll, on libmicrohttpd.
#pragma once

#include "core/base/buf.h"
#include "core/base/error.h"

// Writes the plain text for a GET of `path`, and returns the HTTP status. It runs on the server's thread.
typedef int HttpPage(void *context, Str path, Buf *body);

typedef struct HttpServer HttpServer;

// `address` is HOST:PORT, or :PORT for every interface. Port 0 takes a free one.
HttpServer *http_server_start(Str address, HttpPage *page, void *context, Error *err);
int http_server_port(const HttpServer *server);
void http_server_stop(HttpServer *server);  // ignores NULL
