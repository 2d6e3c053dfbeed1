// unit
#include "random.h"
#include "unit.h"

#include "job/roster.h"

#include <limits.h>

enum { MOST = 40 };

static void check_host(const struct pc_roster_host *host, const struct pc_whereabouts *ranks,
                       int size, const struct pc_whereabouts *lowest)
{
    uint64_t own_cpus = 0, kernel_cpus = 0;
    int own = 0, on_kernel = 0;
    for (const struct pc_whereabouts *rank = ranks; rank < ranks + size; rank++) {
        own += rank->host == lowest->host;
        own_cpus |= rank->host == lowest->host ? rank->cpus[1] : 0;
        on_kernel += rank->kernel == lowest->kernel;
        kernel_cpus |= rank->kernel == lowest->kernel ? rank->cpus[1] : 0;
    }
    assert_int_equal(host->key, lowest->key);
    assert_int_equal(host->cores, pc_min(__builtin_popcountll(own_cpus), lowest->quota));
    assert_int_equal(host->crowded,
                     own > host->cores || on_kernel > __builtin_popcountll(kernel_cpus));
}

static void check_roster(const struct pc_roster *roster, const struct pc_whereabouts *ranks,
                         int size)
{
    int *hosts = pc_roster_hosts_of_ranks(roster, size), seen = 0;
    assert_non_null(hosts);
    for (int rank = 0; rank < size; rank++) {
        for (int other = 0; other < rank; other++)
            assert_int_equal(hosts[rank] == hosts[other], ranks[rank].host == ranks[other].host);
        assert_in_range(hosts[rank], 0, seen);
        if (hosts[rank] == seen)
            check_host(&roster->hosts[seen++], ranks, size, &ranks[rank]);
    }
    free(hosts);
}

/* Each rank is bound to one core, and two hosts share each kernel. */
static void hosts_and_crowding_match_a_naive_model(void **state)
{
    struct random random = random_stream(1);
    (void)state;
    for (int round = 0; round < 500; round++) {
        struct pc_whereabouts ranks[MOST];
        struct pc_roster roster = {0};
        int size = random_between(&random, 1, MOST), hosts = random_between(&random, 1, 9);
        for (int rank = 0; rank < size; rank++) {
            uint64_t host = (uint64_t)random_between(&random, 1, hosts);
            ranks[rank] = (struct pc_whereabouts){.kernel = host / 2,
                                                  .host = host,
                                                  .key = random_bits(&random),
                                                  .quota = host % 3 ? INT_MAX : 3};
            ranks[rank].cpus[1] = UINT64_C(1) << random_between(&random, 0, 63);
        }
        pc_roster_draw_up(&roster, ranks, size);
        check_roster(&roster, ranks, size);
        struct pc_roster_run *run = &roster.runs[random_between(&random, 0, roster.head.runs - 1)];
        if (round % 2)
            run->ranks += round % 4 == 1 ? -1 : INT_MAX - MOST;
        else
            run->host = round % 4 ? -1 : roster.head.hosts;
        assert_null(pc_roster_hosts_of_ranks(&roster, size));
        pc_roster_free(&roster);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(hosts_and_crowding_match_a_naive_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
