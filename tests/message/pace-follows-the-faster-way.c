// unit
#include "message/pace.h"
#include "unit.h"

/* Feeds it made-up times, and returns how many of the messages took the pipeline. */
static int pipelined_of(struct pc_pace *pace, int messages, int64_t bytes, int64_t single_copy_time,
                        int64_t pipeline_time)
{
    int pipelined = 0;
    for (int i = 0; i < messages; i++) {
        enum pc_way way = pc_pace_choose(pace, bytes);
        int64_t start = pace->last_end + 1000;
        pipelined += way == PC_WAY_PIPELINE;
        pc_pace_record(pace, way, bytes, start,
                       start + (way == PC_WAY_PIPELINE ? pipeline_time : single_copy_time));
    }
    return pipelined;
}

static void follows_a_change_in_either_way(void **state)
{
    struct pc_pace pace = {0};
    (void)state;
    assert_in_range(pipelined_of(&pace, 2000, 1 << 18, 17000, 12000), 1850, 1997);
    assert_in_range(pipelined_of(&pace, 2000, 1 << 18, 16000, 50000), 3, 50);
    assert_in_range(pipelined_of(&pace, 2000, 1 << 18, 17000, 12000), 1400, 2000);
}

static void size_classes_choose_apart(void **state)
{
    struct pc_pace pace = {0};
    (void)state;
    for (int round = 0; round < 3; round++) {
        assert_in_range(pipelined_of(&pace, 100, 1 << 16, 9000, 4000), 90, 100);
        assert_in_range(pipelined_of(&pace, 100, (int64_t)1 << 33, 4000000, 9000000), 0, 10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(follows_a_change_in_either_way),
                                       cmocka_unit_test(size_classes_choose_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
