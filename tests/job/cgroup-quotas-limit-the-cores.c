// unit
#include "job/cores.h"
#include "unit.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static void put(const char *path, const char *text)
{
    char command[256];
    snprintf(command, sizeof command, "mkdir -p $(dirname %s) && echo %s >%s", path, text, path);
    assert_int_equal(system(command), 0);
}

static void the_tightest_ancestor_counts(void **state)
{
    (void)state;
    put("two/a/b/cpu.max", "max 100000");
    assert_int_equal(pc_cgroup_cores("0::/a/b\n", "two"), INT_MAX);
    put("two/cpu.max", "800000 100000");
    put("two/a/cpu.max", "250000 100000");
    assert_int_equal(pc_cgroup_cores("0::/a/b\n", "two"), 3);
    assert_int_equal(pc_cgroup_cores("0::/\n", "two"), 8);
    assert_int_equal(pc_cgroup_cores("0::/seen/from/outside\n", "two"), 8);
}

static void version_one_uses_the_cpu_controller(void **state)
{
    (void)state;
    put("one/cpu/cpu.cfs_quota_us", "-1");
    put("one/cpu/a/cpu.cfs_quota_us", "50000");
    put("one/cpu/a/cpu.cfs_period_us", "100000");
    assert_int_equal(pc_cgroup_cores("5:cpuset:/\n4:cpuacct,cpu:/a\n0::/\n", "one"), 1);
    assert_int_equal(pc_cgroup_cores("5:cpuset:/a\n4:cpu,cpuacct:/\n", "one"), INT_MAX);
}

static void nonsense_means_no_quota(void **state)
{
    (void)state;
    const char *const texts[] = {"", "\n", ":", "::", "0:cpu", "1:,,:\n\n", "0::x"};
    put("odd/cpu.max", "5 0");
    for (size_t i = 0; i < PC_COUNT_OF(texts); i++)
        assert_int_equal(pc_cgroup_cores(texts[i], "odd"), INT_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_ancestor_counts),
        cmocka_unit_test(version_one_uses_the_cpu_controller),
        cmocka_unit_test(nonsense_means_no_quota),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
