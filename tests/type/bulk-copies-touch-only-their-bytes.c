// unit
#include "random.h"
#include "type/bulk.h"
#include "type/data.h"
#include "type/wide.h"
#include "unit.h"

#include <string.h>

enum { LONGEST = 5000, ROOM = 3 * LONGEST };

static unsigned char source[ROOM], got[ROOM], wanted[ROOM];

static void check_copies(void (*copy)(void *, const void *, int64_t))
{
    struct random random = random_stream(0);
    for (int at = 0; at < ROOM; at++)
        source[at] = (unsigned char)random_bits(&random);
    for (int round = 0; round < 4000; round++) {
        int to = random_between(&random, 0, 255), from = random_between(&random, 0, 255);
        int bytes = random_between(&random, 0, LONGEST);
        pc_vectors_choose(round % 4);
        copy(got + to, source + from, bytes);
        pc_finish_past_caches();
        memcpy(wanted + to, source + from, (size_t)bytes);
        assert_true(memcmp(got, wanted, ROOM) == 0);
    }
}

static void any_length_at_any_alignment(void **state)
{
    (void)state;
    check_copies(pc_copy_bulk);
    check_copies(pc_copy_past_caches);
}

static void runs_of_data_may_overlap(void **state)
{
    (void)state;
    memcpy(wanted, got, ROOM);
    for (int to = 0; to <= 2 * LONGEST; to += LONGEST / 50) {
        struct pc_data target = pc_bytes(got + to, LONGEST),
                       from = pc_bytes(got + LONGEST, LONGEST);
        pc_data_copy(&target, &from, LONGEST);
        memmove(wanted + to, wanted + LONGEST, LONGEST);
        assert_true(memcmp(got, wanted, ROOM) == 0);
    }
}

int main(void)
{
    pc_types_start();
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_length_at_any_alignment),
                                       cmocka_unit_test(runs_of_data_may_overlap)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
