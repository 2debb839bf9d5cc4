#include "unit.h"

#include "api/catalog/frames.h"
#include "api/catalog/go_layout.h"
#include "api/catalog/target.h"
#include "api/kube/findings.h"

TEST(every_served_kind_of_every_kubernetes_release_has_a_schema)
{
    Str rows, release;
    assert_true(frame_find(STR("kubernetes/releases"), &rows));
    while (frame_next_row(&rows, &release, 1)) {
        const Target *target = target_open(arena, release, NULL);
        assert_non_null(target_find_kind(target, STR("v1"), STR("Pod")));
        FOR_EACH (kind, &target->kinds)
            if (kind->served)
                assert_non_null(schema_property(target_kind_schema(target, kind), STR("metadata")));
    }
}

TEST(a_layout_is_read_once_for_each_release)
{
    const GoLayout *older = go_layout(LAYOUT_VERSIONED, STR("core.v1.Container"), RELEASE(1, 27));
    const GoLayout *newer = go_layout(LAYOUT_VERSIONED, STR("core.v1.Container"), RELEASE(1, 28));
    assert_null(go_layout_field(older, STR("restartPolicy")));
    assert_true(go_layout_field(newer, STR("restartPolicy"))->is_pointer);
    assert_ptr_equal(go_layout(LAYOUT_VERSIONED, STR("core.v1.Container"), RELEASE(1, 27)), older);
}

TEST(only_some_types_have_an_internal_layout)
{
    assert_null(go_layout(LAYOUT_INTERNAL, STR("core.v1.Container"), RELEASE(1, 34)));
    const GoLayout *layout = go_layout(LAYOUT_INTERNAL, STR("core.v1.PodSecurityContext"), RELEASE(1, 34));
    assert_true(go_layout_field(layout, STR("hostPID"))->is_in_parent);
    assert_str(node_text(go_layout_field(layout, STR("hostPID"))->go_name), "HostPID");
}

TEST_MAIN(TEST_CASE(every_served_kind_of_every_kubernetes_release_has_a_schema),
          TEST_CASE(a_layout_is_read_once_for_each_release), TEST_CASE(only_some_types_have_an_internal_layout))
