#include "core/sys/http.h"

#define CURL_DISABLE_TYPECHECK  // its macros would stand in for the names of the functions that we load
#include <curl/curl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "core/base/buf.h"
#include "core/base/library.h"
#include "core/base/thread.h"

#undef curl_easy_setopt
#undef curl_easy_getinfo

// clang-format off
#define CURL_FUNCTIONS(X) \
    X(curl_global_init) X(curl_slist_append) X(curl_slist_free_all) \
    X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_getinfo) X(curl_easy_strerror) X(curl_easy_cleanup) \
    X(curl_multi_init) X(curl_multi_add_handle) X(curl_multi_remove_handle) X(curl_multi_perform) \
    X(curl_multi_info_read) X(curl_multi_poll) X(curl_multi_wakeup) X(curl_multi_cleanup)
// clang-format on

static struct {
    CURL_FUNCTIONS(LIBRARY_FIELD)
} lib;
static Library library = LIBRARY("libcurl.so.4", "libcurl4", CURL_FUNCTIONS(LIBRARY_NAME), &lib);

enum {
    CONNECT_TIMEOUT_MS = 10000,
    // A peer that vanishes would otherwise hold a connection for a quarter of an hour.
    KEEPALIVE_SECONDS = 15,
    SILENT_PEER_TIMEOUT_MS = 45000,
    IDLE_POLL_MS = 1000,
    STREAM_BUFFER_SIZE = 4096,  // There may be many streams, most of them quiet.
};

struct HttpCall {
    HttpClient *client;
    HttpCall *next;
    CURL *easy;
    struct curl_slist *headers, *connect_to;
    HttpStream stream;
    pthread_cond_t ended;
    bool added, cancelled, done;  // under the client's mutex
    const char *refusal;          // why we ended it ourselves
    CURLcode code;
    Buf body;
    char reason[CURL_ERROR_SIZE];
};

struct HttpClient {
    CURLM *multi;
    pthread_t thread;
    pthread_mutex_t mutex;
    HttpCall *calls;  // those that have not ended
    bool aborted, closing;
};

static long call_info(const HttpCall *call, CURLINFO what)
{
    long value = 0;
    lib.curl_easy_getinfo(call->easy, what, &value);
    return value;
}

static size_t receive_body(char *bytes, size_t size, size_t count, void *context)
{
    HttpCall *call = context;
    Str piece = {bytes, size * count};
    if (call->stream.receive && call_info(call, CURLINFO_RESPONSE_CODE) / 100 == 2)
        return call->stream.receive(call->stream.context, piece) ? piece.len : 0;
    if (call->body.len + piece.len > HTTP_BODY_LIMIT) {
        call->refusal = "the answer is larger than 256 MiB";
        return 0;
    }
    buf_add(&call->body, piece);
    return piece.len;
}

static int tune_socket(void *context, curl_socket_t socket, curlsocktype purpose)
{
    (void)context;
    (void)purpose;
#ifdef TCP_USER_TIMEOUT
    setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){SILENT_PEER_TIMEOUT_MS}, sizeof(int));
#endif
    return CURL_SOCKOPT_OK;
}

// With the mutex held.
static void call_end(HttpCall *call, CURLcode code)
{
    HttpCall **link = &call->client->calls;
    while (*link != call)
        link = &(*link)->next;
    *link = call->next;
    if (call->added)
        lib.curl_multi_remove_handle(call->client->multi, call->easy);
    call->code = code;
    if (call->stream.ended)
        call->stream.ended(call->stream.context);
    call->done = true;
    pthread_cond_signal(&call->ended);
}

// Takes up what other threads asked for. False when the client is closing.
static bool take_orders(HttpClient *client)
{
    LOCK_SCOPE(&client->mutex);
    for (HttpCall *call = client->calls, *next; call; call = next) {
        next = call->next;
        if (!call->refusal && (call->cancelled || client->aborted))
            call->refusal = "the request was cancelled";
        if (call->refusal)
            call_end(call, CURLE_ABORTED_BY_CALLBACK);
        else if (!call->added)
            call->added = lib.curl_multi_add_handle(client->multi, call->easy) == CURLM_OK;
    }
    return !client->closing;
}

static void collect_ended_calls(HttpClient *client)
{
    int left;
    for (CURLMsg *message; (message = lib.curl_multi_info_read(client->multi, &left));) {
        char *call = NULL;
        lib.curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
        LOCK_SCOPE(&client->mutex);
        call_end((HttpCall *)call, message->data.result);
    }
}

static void *move_bytes(void *argument)
{
    HttpClient *client = argument;
    while (take_orders(client)) {
        int running;
        lib.curl_multi_perform(client->multi, &running);
        collect_ended_calls(client);
        lib.curl_multi_poll(client->multi, NULL, 0, IDLE_POLL_MS, NULL);
    }
    return NULL;
}

static void initialise_curl(void)
{
    lib.curl_global_init(CURL_GLOBAL_DEFAULT);
}

HttpClient *http_client_new(Error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!library_load(&library, err))
        return NULL;
    pthread_once(&once, initialise_curl);
    HttpClient *client = HEAP_NEW(HttpClient, 1);
    pthread_mutex_init(&client->mutex, NULL);
    client->multi = lib.curl_multi_init();
    if (client->multi && thread_start(&client->thread, move_bytes, client))
        return client;
    lib.curl_multi_cleanup(client->multi);
    free(client);
    error_set(err, "cannot start the HTTP client");
    return NULL;
}

static void raise_flag(HttpClient *client, bool *flag)
{
    LOCK_SCOPE(&client->mutex);
    *flag = true;
    lib.curl_multi_wakeup(client->multi);
}

void http_client_abort(HttpClient *client)
{
    raise_flag(client, &client->aborted);
}

void http_cancel(HttpCall *call)
{
    raise_flag(call->client, &call->cancelled);
}

void http_client_free(HttpClient *client)
{
    if (!client)
        return;
    raise_flag(client, &client->closing);
    pthread_join(client->thread, NULL);
    lib.curl_multi_cleanup(client->multi);
    pthread_mutex_destroy(&client->mutex);
    free(client);
}

// A URL in three parts, which add up to the whole.
typedef struct {
    Str scheme, host, rest;
} UrlParts;

static UrlParts url_parts(Str url)
{
    size_t marker = str_index(url, STR("://"));
    size_t start = marker == STR_NOT_FOUND ? 0 : marker + 3, end = start;
    for (bool in_brackets = false; end < url.len; end++) {
        char c = url.ptr[end];
        if (!in_brackets && (c == ':' || c == '/' || c == '?'))
            break;
        in_brackets = c == '[' || (in_brackets && c != ']');
    }
    return (UrlParts){str_slice(url, 0, start), str_slice(url, start, end), str_skip(url, end)};
}

static bool is_loopback(Str host)
{
    return str_is(host, "localhost") || str_is(host, "[::1]") ||
           (str_has_prefix(host, STR("127.")) && str_trim(host, "0123456789.").len == 0);
}

static void set_pem(HttpCall *call, CURLoption option, Str text)
{
    struct curl_blob blob = {(void *)text.ptr, text.len, CURL_BLOB_COPY};
    if (text.len && lib.curl_easy_setopt(call->easy, option, &blob) != CURLE_OK)
        call->refusal = "this libcurl cannot take certificates from memory; version 7.77 or later is needed";
}

static void set_route(Arena *arena, HttpCall *call, Str url, const HttpRoute *route)
{
    CURL *easy = call->easy;
    UrlParts parts = url_parts(url);
    if (route->server_name.len) {
        call->connect_to = lib.curl_slist_append(NULL, str_format(arena, "::%.*s:", STR_ARG(parts.host)).ptr);
        lib.curl_easy_setopt(easy, CURLOPT_CONNECT_TO, call->connect_to);
        url = str_concat(arena, str_concat(arena, parts.scheme, route->server_name), parts.rest);
    }
    lib.curl_easy_setopt(easy, CURLOPT_URL, str_to_c(arena, url));
    if (!str_is(parts.scheme, "https://") && !str_is(parts.scheme, "http://"))
        call->refusal = "the address must start with https:// or http://";
    if (route->proxy.len || is_loopback(parts.host)) {
        lib.curl_easy_setopt(easy, CURLOPT_PROXY, str_to_c(arena, route->proxy));
        lib.curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    }
    set_pem(call, CURLOPT_CAINFO_BLOB, route->authority);
    set_pem(call, CURLOPT_SSLCERT_BLOB, route->certificate);
    set_pem(call, CURLOPT_SSLKEY_BLOB, route->key);
    if (route->authority.len || route->insecure) {  // the system's authorities then play no part
        lib.curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
        lib.curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    }
    lib.curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, route->insecure ? 0L : 1L);
    lib.curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, route->insecure ? 0L : 2L);
    lib.curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
}

static void set_message(Arena *arena, HttpCall *call, const HttpRequest *request)
{
    call->headers = lib.curl_slist_append(NULL, "Expect:");
    FOR_EACH (header, &request->headers) {
        if (str_contains_any(*header, "\r\n"))
            call->refusal = "a request header holds a line break";
        call->headers = lib.curl_slist_append(call->headers, str_to_c(arena, *header));
    }
    lib.curl_easy_setopt(call->easy, CURLOPT_HTTPHEADER, call->headers);
    lib.curl_easy_setopt(call->easy, CURLOPT_CUSTOMREQUEST, request->method);
    if (request->body.len) {
        lib.curl_easy_setopt(call->easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
        lib.curl_easy_setopt(call->easy, CURLOPT_COPYPOSTFIELDS, request->body.ptr);
    }
}

static void set_behaviour(HttpCall *call, int64_t timeout_ms)
{
    CURL *easy = call->easy;
    lib.curl_easy_setopt(easy, CURLOPT_PRIVATE, call);
    lib.curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive_body);
    lib.curl_easy_setopt(easy, CURLOPT_WRITEDATA, call);
    lib.curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, call->reason);
    lib.curl_easy_setopt(easy, CURLOPT_USERAGENT, "muster");
    // With HTTP/2, Debian 12's libcurl now and then stalls an answer that shares its connection, until the timeout.
    lib.curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    if (call->stream.receive) {
        lib.curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)STREAM_BUFFER_SIZE);
        lib.curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, (long)STREAM_BUFFER_SIZE);
    }
    lib.curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    lib.curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)timeout_ms);
    lib.curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    lib.curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    lib.curl_easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, (long)KEEPALIVE_SECONDS);
    lib.curl_easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, (long)KEEPALIVE_SECONDS);
    lib.curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, tune_socket);
}

HttpCall *http_start(HttpClient *client, const HttpRequest *request)
{
    AUTO_ARENA Arena scratch = {0};
    HttpCall *call = HEAP_NEW(HttpCall, 1);
    call->client = client;
    call->stream = request->stream;
    call->easy = lib.curl_easy_init();
    if (!call->easy)
        out_of_memory();
    pthread_cond_init(&call->ended, NULL);
    set_route(&scratch, call, request->url, &request->route);
    set_message(&scratch, call, request);
    set_behaviour(call, request->timeout_ms);

    LOCK_SCOPE(&client->mutex);
    call->next = client->calls;
    client->calls = call;
    lib.curl_multi_wakeup(client->multi);
    return call;
}

static void call_wait(HttpCall *call)
{
    LOCK_SCOPE(&call->client->mutex);
    while (!call->done)
        pthread_cond_wait(&call->ended, &call->client->mutex);
}

static const char *call_failure(const HttpCall *call)
{
    if (call->refusal)
        return call->refusal;
    return call->reason[0] ? call->reason : lib.curl_easy_strerror(call->code);
}

bool http_finish(Arena *arena, HttpCall *call, HttpResponse *response, Error *err)
{
    call_wait(call);
    curl_off_t retry_after = 0;
    lib.curl_easy_getinfo(call->easy, CURLINFO_RETRY_AFTER, &retry_after);
    *response = (HttpResponse){
        .status = (int)call_info(call, CURLINFO_RESPONSE_CODE),
        .body = str_copy(arena, buf_str(&call->body)),
        .retry_after_seconds = retry_after,
        .maybe_sent = call_info(call, CURLINFO_REQUEST_SIZE) > 0,
    };
    bool ok = call->code == CURLE_OK || error_set(err, "%s", call_failure(call));
    lib.curl_easy_cleanup(call->easy);
    lib.curl_slist_free_all(call->headers);
    lib.curl_slist_free_all(call->connect_to);
    pthread_cond_destroy(&call->ended);
    buf_free(&call->body);
    free(call);
    return ok;
}

bool http_send(Arena *arena, HttpClient *client, const HttpRequest *request, HttpResponse *response, Error *err)
{
    return http_finish(arena, http_start(client, request), response, err);
}
