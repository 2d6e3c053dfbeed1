// unit
#include "message/pace.h"
#include "unit.h"

static int64_t now;

struct times {
    int64_t single_copy, pipeline;
};

/* Feeds it made-up times for bursts of `width` messages, and returns how many bursts took the
 * pipeline. A burst's messages all end at its very end. */
static int pipelined_of(struct pc_pace *pace, int bursts, int width, int64_t bytes,
                        struct times times)
{
    int pipelined = 0;
    for (int burst = 0; burst < bursts; burst++) {
        int way = pc_pace_begin(pace, bytes, now += 1000);
        for (int i = 1; i < width; i++)
            assert_int_equal(pc_pace_begin(pace, bytes, now), way);
        now += width * (way == PC_WAY_PIPELINE ? times.pipeline : times.single_copy);
        for (int i = 0; i < width; i++)
            pc_pace_end(pace, bytes, now);
        pipelined += way == PC_WAY_PIPELINE;
    }
    return pipelined;
}

static const struct times near = {17000, 12000}, far = {16000, 50000};

static void follows_a_change_in_either_way(void **state)
{
    (void)state;
    for (int width = 1; width <= 64; width *= 64) {
        struct pc_pace pace = {0};
        assert_in_range(pipelined_of(&pace, 2000, width, 1 << 18, near), 1900, 1997);
        assert_in_range(pipelined_of(&pace, 2000, width, 1 << 18, far), 3, 30);
        assert_in_range(pipelined_of(&pace, 2000, width, 1 << 18, near), 1400, 2000);
    }
}

static void learns_soon_and_passes_it_to_a_new_size(void **state)
{
    struct pc_pace pace = {0};
    (void)state;
    assert_in_range(pipelined_of(&pace, 10, 1, 1 << 18, near), 8, 9);
    assert_int_equal(pipelined_of(&pace, 10, 1, 1 << 22, near), 10);
}

static void gets_over_a_slow_first_trial(void **state)
{
    struct pc_pace pace = {0};
    (void)state;
    pipelined_of(&pace, 5, 1, 1 << 18, (struct times){near.single_copy, 1000000000});
    assert_in_range(pipelined_of(&pace, 200, 1, 1 << 18, near), 140, 200);
}

static void size_classes_choose_apart(void **state)
{
    struct pc_pace pace = {0};
    (void)state;
    for (int round = 0; round < 3; round++) {
        assert_in_range(pipelined_of(&pace, 200, 1, 1 << 16, near), 180, 200);
        assert_in_range(pipelined_of(&pace, 200, 1, (int64_t)1 << 33, far), 0, 20);
    }
}

static void times_a_flow_that_never_pauses(void **state)
{
    struct pc_pace pace = {0};
    int way = pc_pace_begin(&pace, 1 << 18, now), pipelined = 0;
    (void)state;
    for (int message = 0; message < 20000; message++) {
        int next = pc_pace_begin(&pace, 1 << 18, now);
        now += way == PC_WAY_PIPELINE ? near.pipeline : near.single_copy;
        pc_pace_end(&pace, 1 << 18, now);
        pipelined += (way = next) == PC_WAY_PIPELINE;
    }
    assert_in_range(pipelined, 16000, 20000);
}

static void a_change_shows_though_few_are_timed(void **state)
{
    struct pc_pace pace = {0};
    int timed = 0, pipelined = 0;
    (void)state;
    pipelined_of(&pace, 500, 1, 1 << 18, near);
    for (int message = 0; message < 2000; message++) {
        int way = pc_pace_untimed_way(&pace, 1 << 18);
        timed += way < 0;
        pipelined += way < 0 ? pipelined_of(&pace, 1, 1, 1 << 18, far) : way == PC_WAY_PIPELINE;
    }
    assert_in_range(timed, 400, 700);
    assert_in_range(pipelined, 3, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(follows_a_change_in_either_way),
                                       cmocka_unit_test(learns_soon_and_passes_it_to_a_new_size),
                                       cmocka_unit_test(gets_over_a_slow_first_trial),
                                       cmocka_unit_test(a_change_shows_though_few_are_timed),
                                       cmocka_unit_test(size_classes_choose_apart),
                                       cmocka_unit_test(times_a_flow_that_never_pauses)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
