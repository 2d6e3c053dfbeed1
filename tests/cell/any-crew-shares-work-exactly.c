// unit
/* The CPU back end gives a cell one thread. This runs the same code as the many of a GPU's block.
 */
#include "cell/protocol/share.h"
#include "random.h"
#include "unit.h"

#include <string.h>

enum { ROOM = 80000, MARGIN = 64 };

static void copies_touch_each_byte_and_no_other(void **state)
{
    static unsigned char __attribute__((aligned(16))) from[ROOM], to[ROOM], wanted[ROOM];
    struct random random = random_stream(0);
    (void)state;
    for (int at = 0; at < ROOM; at++)
        from[at] = (unsigned char)(random_bits(&random) | 1);
    for (int trial = 0; trial < 1000; trial++) {
        int threads = trial % 3 ? 256 : random_between(&random, 1, 5);
        int size = random_between(&random, 0, trial % 2 ? 100 : ROOM - 2 * MARGIN);
        int source = random_between(&random, 0, 31), step = 1 << random_between(&random, 0, 4);
        int target = (source + step * random_between(&random, 0, 3)) % MARGIN;
        memset(to, 0, ROOM);
        memset(wanted, 0, ROOM);
        memcpy(wanted + target, from + source, (size_t)size);
        for (int thread = 0; thread < threads; thread++)
            pc_moc_copy_share(to + target, from + source, size, thread, threads);
        assert_int_equal(memcmp(to, wanted, ROOM), 0);
    }
}

static void sums_take_each_term_once(void **state)
{
    int sums[1001], terms[1001];
    (void)state;
    for (int i = 0; i <= 1000; i++)
        sums[i] = terms[i] = i;
    for (int thread = 0; thread < 256; thread++)
        pc_moc_combine_share(sums, terms, 1000, MOC_INT, MOC_SUM, thread, 256);
    for (int i = 0; i <= 1000; i++)
        assert_int_equal(sums[i], i < 1000 ? 2 * i : i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(copies_touch_each_byte_and_no_other),
                                       cmocka_unit_test(sums_take_each_term_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
