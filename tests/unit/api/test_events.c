#include "api/client/events.h"
#include "unit.h"

static void count(void *context, const Node *object, bool deleted)
{
    (void)object;
    *(int *)context += deleted ? -1 : 1;
}

TEST(an_event_may_come_in_pieces_up_to_the_limit)
{
    int objects = 0;
    EventReader reader = {count, &objects, .version.arena = arena};
    assert_true(event_reader_take(&reader, STR("{\"type\": \"ADDED\", \"object\": {\"metadata\": {\"resourceV")));
    assert_true(objects == 0);
    assert_true(event_reader_take(&reader, STR("ersion\": \"7\"}}}\n")));
    assert_true(objects == 1 && str_is(buf_str(&reader.version), "7"));

    Buf endless = {.arena = arena};
    buf_add_repeated(&endless, ' ', EVENT_SIZE_LIMIT);
    assert_true(event_reader_take(&reader, buf_str(&endless)));
    assert_false(event_reader_take(&reader, STR(" ")));
    assert_true(reader.version.len == 0);
    buf_free(&reader.partial_line);
}

TEST_MAIN(TEST_CASE(an_event_may_come_in_pieces_up_to_the_limit))
