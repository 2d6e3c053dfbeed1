// unit
#include "message/patience.h"
#include "unit.h"

static const int64_t MILLISECOND = 1000000;

struct thread {
    struct pc_turns turns;
    int64_t now, worked;
};

/* It works, and then yields for a long time. Returns how long yields are costly from then on. */
static int64_t take_turn(struct thread *thread, int64_t work, int64_t away)
{
    struct pc_turns *turns = &thread->turns;
    thread->now = pc_max(thread->now, turns->costly_until) + work + away;
    if (!turns->worked)
        turns->worked = ++thread->worked;
    thread->worked += work;
    pc_turns_reckon(turns, thread->now, away, thread->worked);
    return pc_max(turns->costly_until - thread->now, 0);
}

static void fellows_that_compute_are_not_costly(void **state)
{
    struct thread thread = {0};
    (void)state;
    for (int fellows = 1; fellows <= 7; fellows++)
        for (int turn = 0; turn < 1000; turn++)
            assert_int_equal(take_turn(&thread, MILLISECOND, fellows * MILLISECOND), 0);
}

static void a_hog_is_tried_ever_more_rarely_until_it_is_gone(void **state)
{
    static const int spells[] = {0, 0, 16, 32, 64, 128, 256, 256};
    struct thread thread = {0};
    (void)state;
    for (int visit = 0; visit < 2; visit++) {
        for (size_t turn = 0; turn < sizeof spells / sizeof *spells; turn++)
            assert_int_equal(take_turn(&thread, 5000, 3 * MILLISECOND), spells[turn] * MILLISECOND);
        assert_int_equal(take_turn(&thread, 2 * MILLISECOND, MILLISECOND), 0);
    }
}

static void a_long_stop_is_soon_forgotten(void **state)
{
    struct thread thread = {0};
    (void)state;
    assert_int_equal(take_turn(&thread, MILLISECOND, 3600000 * MILLISECOND), 16 * MILLISECOND);
    assert_int_equal(take_turn(&thread, MILLISECOND, 3 * MILLISECOND), 0);
}

static void a_younger_threads_clock_adds_no_loss(void **state)
{
    struct thread thread = {.worked = 5000 * MILLISECOND};
    (void)state;
    assert_int_equal(take_turn(&thread, MILLISECOND, 3 * MILLISECOND), 0);
    thread.worked = 0;
    assert_int_equal(take_turn(&thread, MILLISECOND, 3 * MILLISECOND), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fellows_that_compute_are_not_costly),
        cmocka_unit_test(a_hog_is_tried_ever_more_rarely_until_it_is_gone),
        cmocka_unit_test(a_long_stop_is_soon_forgotten),
        cmocka_unit_test(a_younger_threads_clock_adds_no_loss)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
