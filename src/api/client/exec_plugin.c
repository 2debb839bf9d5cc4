#include "api/client/exec_plugin.h"

#include <unistd.h>

#include "api/kube/timestamp.h"
#include "core/base/path.h"
#include "core/doc/json_write.h"
#include "core/doc/literal.h"
#include "core/doc/yaml.h"
#include "core/gostd/base64.h"
#include "core/gostd/utf8.h"
#include "core/sys/process.h"

enum { TIMEOUT_MS = 60000, INTERACTIVE_TIMEOUT_MS = 600000, SHOWN_STDERR = 500 };

static const Node *cluster_info(Arena *arena, const Access *access)
{
    const Node *config = NULL;
    FOR_ITEMS (extension, node_get(access->cluster, STR("extensions")))
        if (str_is(node_string_at(extension, "name"), "client.authentication.k8s.io/exec"))
            config = node_get(extension, STR("extension"));
    const HttpRoute *route = &access->route;
    return MAP_OF(arena, {"server", .text = access->server}, {"tls-server-name", .text = route->server_name},
                  {"insecure-skip-tls-verify", route->insecure ? node_new_bool(arena, true) : NULL},
                  {"certificate-authority-data", .text = base64_encode(arena, route->authority)},
                  {"proxy-url", .text = route->proxy}, {"config", config});
}

static ProcessCommand plugin_command(Arena *arena, const Access *access)
{
    const Node *plugin = access->plugin;
    bool interactive = !str_is(node_string_at(plugin, "interactiveMode"), "Never") && isatty(STDIN_FILENO);
    ProcessCommand command = {.timeout_ms = interactive ? INTERACTIVE_TIMEOUT_MS : TIMEOUT_MS,
                              .interactive = interactive};
    Str program = node_string_at(plugin, "command");
    if (str_contains_byte(program, '/') && !path_is_absolute(program))
        program = str_format(arena, "%.*s/%.*s", STR_ARG(access->plugin_folder), STR_ARG(program));
    VEC_PUSH(arena, &command.arguments, program);
    FOR_ITEMS (argument, node_get(plugin, STR("args")))
        VEC_PUSH(arena, &command.arguments, node_text(argument));
    FOR_ITEMS (variable, node_get(plugin, STR("env")))
        VEC_PUSH(arena, &command.environment,
                 str_format(arena, "%.*s=%.*s", STR_ARG(node_string_at(variable, "name")),
                            STR_ARG(node_text(node_get(variable, STR("value"))))));

    bool wants_cluster = node_bool(node_get(plugin, STR("provideClusterInfo")));
    const Node *request =
        MAP_OF(arena, {"kind", .text = STR("ExecCredential")}, {"apiVersion", node_get(plugin, STR("apiVersion"))},
               {"spec", MAP_OF(arena, {"cluster", wants_cluster ? cluster_info(arena, access) : NULL},
                               {"interactive", node_new_bool(arena, interactive)})});
    VEC_PUSH(arena, &command.environment,
             str_concat(arena, STR("KUBERNETES_EXEC_INFO="), json_text(arena, request, JSON_COMPACT)));
    return command;
}

// No error quotes the output, which may hold the credential.
static bool read_credential(Arena *arena, Str output, Access *access, int64_t *expires, Error *err)
{
    const Node *credential = yaml_parse(arena, utf8_repair(arena, output), DIALECT_KUBECTL, NULL);
    Str version = node_string_at(access->plugin, "apiVersion");
    if (!str_is(node_string_at(credential, "kind"), "ExecCredential") ||
        !str_eq(node_string_at(credential, "apiVersion"), version))
        return error_set(err, "it did not print an ExecCredential of %.*s", STR_ARG(version));
    Str token = node_string_at(credential, "status.token");
    access->route.certificate = node_string_at(credential, "status.clientCertificateData");
    access->route.key = node_string_at(credential, "status.clientKeyData");
    if (token.len)
        access->authorization = str_concat(arena, STR("Bearer "), token);
    *expires = timestamp_parse(node_string_at(credential, "status.expirationTimestamp"));
    return token.len || (access->route.certificate.len && access->route.key.len) ||
           error_set(err, "it gave neither a token nor a certificate and key");
}

static bool run(Arena *arena, Access *access, int64_t *expires, Error *err)
{
    ProcessCommand command = plugin_command(arena, access);
    ProcessResult result;
    if (!command.interactive && str_is(node_string_at(access->plugin, "interactiveMode"), "Always"))
        return error_set(err, "it needs a terminal (interactiveMode: Always), and there is none");
    if (!process_run(arena, &command, &result, err)) {
        Str hint = node_string_at(access->plugin, "installHint"), cause = str_copy(arena, error_text(err));
        return error_set(err, "%s%s%.*s", cause.ptr, hint.len ? "; " : "", STR_ARG(hint));
    }
    if (result.end == PROCESS_TIMED_OUT)
        return error_set(err, "it did not finish in time");
    Str said = str_trim_space(result.errors);
    if (result.end != PROCESS_EXITED || result.code != 0)
        return error_set(err, "it failed with exit code %d: %.*s", result.code,
                         STR_ARG(str_slice(said, 0, MIN(said.len, (size_t)SHOWN_STDERR))));
    return read_credential(arena, result.output, access, expires, err);
}

bool exec_plugin_run(Arena *arena, Access *access, int64_t *expires, Error *err)
{
    return run(arena, access, expires, err) ||
           error_wrap(err, "exec plugin %.*s", STR_ARG(node_string_at(access->plugin, "command")));
}
