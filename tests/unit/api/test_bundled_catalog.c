#include "unit.h"

#include "api/catalog/frames.h"
#include "api/catalog/target.h"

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

TEST_MAIN(TEST_CASE(every_served_kind_of_every_kubernetes_release_has_a_schema))
