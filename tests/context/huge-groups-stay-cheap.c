// unit
/* Groups far larger than a test can launch. Anything quadratic here would take hours. */
#include "unit.h"

#include "base/memory.h"
#include "context/subgroup.h"

enum { MILLION = 1000000 };

static void ranges_of_ranges_list_no_members(void **state)
{
    (void)state;
    struct pc_group *all = pc_group_of_range(0, 1, INT32_MAX, NULL), *odd, *backwards;
    assert_int_equal(pc_group_range_incl(all, 1, (int[][3]){{1, INT32_MAX - 1, 2}}, &odd), 0);
    assert_int_equal(pc_group_range_incl(odd, 1, (int[][3]){{odd->size - 1, 0, -1}}, &backwards),
                     0);
    assert_null(backwards->members);
    assert_int_equal(backwards->size, INT32_MAX / 2);
    assert_int_equal(pc_group_process(backwards, 0), INT32_MAX - 2);
    assert_int_equal(pc_group_rank_of(backwards, 1), backwards->size - 1);
    assert_int_equal(pc_group_rank_of(backwards, 2), PC_UNDEFINED);
    pc_release(all);
    pc_release(odd);
    pc_release(backwards);
}

static void shuffled_groups_combine_in_linear_time(void **state)
{
    (void)state;
    struct pc_group *all = pc_group_of_range(0, 1, MILLION, NULL), *half, *rest, *both;
    int *ranks = pc_alloc_array(MILLION / 2, sizeof *ranks), comparison;
    for (int64_t i = 0; i < MILLION / 2; i++)
        ranks[i] = (int)(i * 7919 % (MILLION / 2)) * 2;
    assert_int_equal(pc_group_incl(all, MILLION / 2, ranks, &half), 0);
    pc_group_difference(all, half, &rest);
    assert_null(rest->members);
    assert_int_equal(pc_group_process(rest, 5), 11);
    pc_group_union(rest, half, &both);
    pc_group_compare(all, both, &comparison);
    assert_int_equal(comparison, PC_SIMILAR);
    pc_release(all);
    pc_release(half);
    pc_release(rest);
    pc_release(both);
    free(ranks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_of_ranges_list_no_members),
        cmocka_unit_test(shuffled_groups_combine_in_linear_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
