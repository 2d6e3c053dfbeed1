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

/* Two ends take turns, and join each other's trials. The pipeline takes `together` if the last
 * message took it too, and else it is slow. Returns how many messages took the pipeline. */
static int converse(struct pc_pace ends[2], int messages, int64_t together)
{
    enum { BYTES = 1 << 18 };
    int pipelined = 0;
    for (int message = 0, last = PC_WAY_SINGLE_COPY; message < messages; message++) {
        struct pc_pace *pace = &ends[message % 2];
        int way = pc_pace_begin(pace, BYTES, now);
        if (pc_pace_is_trying(pace))
            pc_pace_join_trial(&ends[1 - message % 2], BYTES, way, now);
        int64_t pipeline = last == PC_WAY_PIPELINE ? together : far.pipeline;
        pc_pace_end(pace, BYTES, now += way == PC_WAY_PIPELINE ? pipeline : near.single_copy);
        pipelined += (last = way) == PC_WAY_PIPELINE;
    }
    return pipelined;
}

static void finds_a_way_that_only_pays_if_both_take_it(void **state)
{
    struct pc_pace ends[2] = {0};
    (void)state;
    /* Their own trials never meet. */
    pipelined_of(&ends[0], 30, 1, 1 << 18, far);
    pipelined_of(&ends[1], 7, 1, 1 << 18, far);
    assert_in_range(converse(ends, 2000, near.pipeline), 1800, 2000);
}

static void joined_trials_do_not_echo(void **state)
{
    struct pc_pace ends[2] = {0};
    (void)state;
    assert_in_range(converse(ends, 4000, far.pipeline), 4, 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(follows_a_change_in_either_way),
                                       cmocka_unit_test(learns_soon_and_passes_it_to_a_new_size),
                                       cmocka_unit_test(gets_over_a_slow_first_trial),
                                       cmocka_unit_test(a_change_shows_though_few_are_timed),
                                       cmocka_unit_test(size_classes_choose_apart),
                                       cmocka_unit_test(finds_a_way_that_only_pays_if_both_take_it),
                                       cmocka_unit_test(joined_trials_do_not_echo),
                                       cmocka_unit_test(times_a_flow_that_never_pauses)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
