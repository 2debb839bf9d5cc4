#include "core/sys/http_server.h"

#include <microhttpd.h>
#include <netdb.h>
#include <netinet/in.h>
#include <unistd.h>

#include "core/base/library.h"

// clang-format off
#define MHD_FUNCTIONS(X) \
    X(MHD_start_daemon) X(MHD_stop_daemon) X(MHD_create_response_from_buffer) X(MHD_add_response_header) \
    X(MHD_queue_response) X(MHD_destroy_response)
// clang-format on

static struct {
    MHD_FUNCTIONS(LIBRARY_FIELD)
} lib;
static Library library = LIBRARY("libmicrohttpd.so.12", "libmicrohttpd12", MHD_FUNCTIONS(LIBRARY_NAME), &lib);

enum { CONNECTION_LIMIT = 64, IDLE_CONNECTION_SECONDS = 30 };

struct HttpServer {
    struct MHD_Daemon *daemon;
    HttpPage *page;
    void *context;
    int port;
};

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path, const char *method,
                              const char *version, const char *upload, size_t *upload_size, void **state)
{
    (void)version, (void)upload, (void)upload_size, (void)state;
    HttpServer *server = context;
    Buf body = {0};
    bool reads = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    int status = reads ? server->page(server->context, str_from(path), &body) : MHD_HTTP_METHOD_NOT_ALLOWED;
    struct MHD_Response *response = lib.MHD_create_response_from_buffer(body.len, body.ptr, MHD_RESPMEM_MUST_FREE);
    if (!response)
        out_of_memory();
    lib.MHD_add_response_header(response, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    enum MHD_Result result = lib.MHD_queue_response(connection, (unsigned)status, response);
    lib.MHD_destroy_response(response);
    return result;
}

static int listen_at(const struct addrinfo *place)
{
    int listener = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, place->ai_addr, place->ai_addrlen) == 0 && listen(listener, CONNECTION_LIMIT) == 0)
        return listener;
    close(listener);
    return -1;
}

// We bind the socket ourselves, since libmicrohttpd does not say why it could not.
static bool listen_on(Str address, int *listener, Error *err)
{
    AUTO_ARENA Arena scratch = {0};
    size_t colon = str_last_index_byte(address, ':');
    if (colon == STR_NOT_FOUND)
        return error_set(err, "cannot listen on %.*s: write HOST:PORT or :PORT", STR_ARG(address));
    Str host = str_trim(str_slice(address, 0, colon), "[]");
    struct addrinfo hints = {.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM}, *places;
    int code = getaddrinfo(host.len ? str_to_c(&scratch, host) : NULL, str_to_c(&scratch, str_skip(address, colon + 1)),
                           &hints, &places);
    if (code)
        return error_set(err, "cannot listen on %.*s: %s", STR_ARG(address), gai_strerror(code));

    // For every interface, IPv6 goes first, because its socket takes IPv4 too.
    *listener = -1;
    for (const struct addrinfo *place = places; place && !host.len && *listener < 0; place = place->ai_next)
        if (place->ai_family == AF_INET6)
            *listener = listen_at(place);
    for (const struct addrinfo *place = places; place && *listener < 0; place = place->ai_next)
        *listener = listen_at(place);
    bool ok = *listener >= 0 || error_errno(err, "cannot listen on %.*s", STR_ARG(address));
    freeaddrinfo(places);
    return ok;
}

static int port_of(int listener)
{
    struct sockaddr_in6 address = {0};  // its port is where sockaddr_in has it
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return ntohs(address.sin6_port);
}

HttpServer *http_server_start(Str address, HttpPage *page, void *context, Error *err)
{
    int listener = -1;
    if (!library_load(&library, err) || !listen_on(address, &listener, err))
        return NULL;
    HttpServer *server = HEAP_NEW(HttpServer, 1);
    *server = (HttpServer){.page = page, .context = context, .port = port_of(listener)};
    server->daemon = lib.MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer, server,
                                          MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
                                          (unsigned)CONNECTION_LIMIT, MHD_OPTION_CONNECTION_TIMEOUT,
                                          (unsigned)IDLE_CONNECTION_SECONDS, MHD_OPTION_END);
    if (server->daemon)
        return server;
    free(server);
    error_set(err, "cannot serve HTTP on %.*s", STR_ARG(address));
    return NULL;
}

int http_server_port(const HttpServer *server)
{
    return server->port;
}

void http_server_stop(HttpServer *server)
{
    if (server)
        lib.MHD_stop_daemon(server->daemon);
    free(server);
}
