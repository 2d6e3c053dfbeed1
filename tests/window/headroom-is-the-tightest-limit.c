// unit
#include "unit.h"

#include "window/headroom.h"

#include <stdio.h>
#include <sys/stat.h>

#define HOST "MemTotal: 900 kB\nMemAvailable:   100 kB\nSwapFree: 0 kB\n"

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void the_host_counts_its_swap(void **state)
{
    (void)state;
    assert_int_equal(pc_memory_headroom_from(HOST, "", "absent"), 102400);
    assert_int_equal(pc_memory_headroom_from("MemAvailable: 1 kB\nSwapFree: 2 kB\n", "", "absent"),
                     3072);
    assert_int_equal(pc_memory_headroom_from("", "0::/\n", "absent"), INT64_MAX);
    assert_true(pc_memory_headroom() > 0);
}

static void an_ancestor_binds_and_its_cache_is_free(void **state)
{
    (void)state;
    mkdir("two", 0700);
    mkdir("two/job", 0700);
    mkdir("two/job/step", 0700);
    write_file("two/job/step/memory.max", "max\n");
    write_file("two/job/memory.max", "9000\n");
    write_file("two/job/memory.current", "5000\n");
    write_file("two/job/memory.stat", "anon 7\ninactive_file 200\nactive_file 30\n");
    assert_int_equal(pc_memory_headroom_from(HOST, "0::/job/step\n", "two"), 4230);
    write_file("two/job/memory.current", "9999\n");
    assert_int_equal(pc_memory_headroom_from(HOST, "0::/job/step\n", "two"), 0);
}

static void version_one_is_read_too(void **state)
{
    (void)state;
    mkdir("one", 0700);
    mkdir("one/memory", 0700);
    write_file("one/memory/memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(pc_memory_headroom_from(HOST, "4:memory:/docker/a\n", "one"), 102400);
    write_file("one/memory/memory.limit_in_bytes", "8000\n");
    write_file("one/memory/memory.usage_in_bytes", "1000\n");
    write_file("one/memory/memory.stat", "active_file 1\ntotal_active_file 50\n");
    assert_int_equal(pc_memory_headroom_from(HOST, "5:cpu:/b\n4:memory:/docker/a\n", "one"), 7050);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_host_counts_its_swap),
        cmocka_unit_test(an_ancestor_binds_and_its_cache_is_free),
        cmocka_unit_test(version_one_is_read_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
