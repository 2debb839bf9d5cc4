#include "unit.h"

#include <unistd.h>

#include "api/client/kubeconfig.h"
#include "core/base/file.h"

static const char *put(Arena *arena, const char *folder, const char *name, const char *text)
{
    const char *path = str_format(arena, "%s/%s", folder, name).ptr;
    assert_true(file_write(path, str_from(text), 0600, NULL));
    return path;
}

// Only files are read: nothing here reaches a server.
TEST(a_pod_uses_its_service_account_and_sees_a_rotated_token)
{
    char folder[] = "/tmp/muster-account-XXXXXX";
    assert_non_null(mkdtemp(folder));
    setenv("KUBECONFIG", str_format(arena, "%s/absent", folder).ptr, 1);
    setenv("KUBERNETES_SERVICE_HOST", "::1", 1);
    setenv("KUBERNETES_SERVICE_PORT", "6443", 1);
    KubeconfigChoice choice = {.service_account_folder = str_from(folder)};
    Access access;
    Error err;
    assert_false(kubeconfig_load(arena, &choice, &access, &err));
    assert_true(str_has_prefix(error_text(&err), STR("the pod's service account: ")));

    const char *files[] = {put(arena, folder, "token", "first\n"), put(arena, folder, "ca.crt", "PEM"),
                           put(arena, folder, "namespace", "muster")};
    assert_true(kubeconfig_load(arena, &choice, &access, &err));
    assert_str(access.server, "https://[::1]:6443");
    assert_str(access.authorization, "Bearer first");
    assert_str(access.route.authority, "PEM");
    assert_str(access.namespace, "muster");

    put(arena, folder, "token", "second");
    assert_true(kubeconfig_load(arena, &choice, &access, &err));
    assert_str(access.authorization, "Bearer second");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        unlink(files[i]);
    rmdir(folder);
}

TEST_MAIN(TEST_CASE(a_pod_uses_its_service_account_and_sees_a_rotated_token))
