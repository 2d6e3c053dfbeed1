// unit
// fuzz
// A config reads the same however it was saved, and any other text is refused with a reason.
#include "random.h"
#include "unit.h"

#include "base/memory.h"
#include "file/config.h"
#include "parcell/constants.h"

#include <stdio.h>
#include <string.h>

#define KEYS "stripe_size=4\naggregator_count=1\nsubfile_count=2\nhdf5_file=/a b/f=1\n"
#define REST "subfile_dir=/a b\nf=1.subfile_7_1_of_2\nf=1.subfile_7_2_of_2\n"

static struct pc_config config;

/* In memory of just the right size, so that a sanitizer sees any overrun. */
static int parse_bytes(const char *text, size_t length)
{
    char *copy = pc_alloc(length + 1);
    memcpy(copy, text, length);
    int error = pc_config_parse(&config, copy, length, "the/path");
    free(copy);
    return error;
}

static bool outcome_is_sound(int error)
{
    const struct pc_striping *striping = &config.striping;
    if (error)
        return strstr(pc_failure(), "the/path");
    return striping->stripe_size > 0 && striping->count > 0 && *striping->stem &&
           !strchr(striping->stem, '/');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!outcome_is_sound(parse_bytes((const char *)data, size)))
        abort();
    return 0;
}

#ifndef FUZZING
static void expect_clean(const char *text)
{
    assert_int_equal(parse_bytes(text, strlen(text)), 0);
    assert_int_equal(config.striping.stripe_size, 4);
    assert_int_equal(config.striping.count, 2);
    assert_string_equal(config.stub, "/a b/f=1");
    assert_string_equal(config.striping.folder, "/a b");
    assert_string_equal(config.striping.stem, "f=1.subfile_7");
}

static void expect_refused(const char *text, int class, const char *words)
{
    assert_int_equal(parse_bytes(text, strlen(text)), class);
    assert_non_null(strstr(pc_failure(), "the/path"));
    assert_non_null(strstr(pc_failure(), words));
}

static void editors_change_nothing(void **state)
{
    (void)state;
    expect_clean(KEYS REST);
    expect_clean(KEYS "parcell_format=1\na_later_key=x\n" REST);
    expect_clean("\xef\xbb\xbf\r\n stripe_size = 4 \r\n\tsubfile_count=\t2\r\n \r\n"
                 "hdf5_file= /a b/f=1\rsubfile_dir =/a b \r\n\r\n  f=1.subfile_7_1_of_2 \r\n\n"
                 "f=1.subfile_7_2_of_2");
}

static void damage_is_named(void **state)
{
    (void)state;
    expect_refused("", PC_ERR_IO, "no stripe_size");
    expect_refused("stripe_size=0\n", PC_ERR_IO, "stripe_size is \"0\"");
    expect_refused("stripe_size=4,096\n", PC_ERR_IO, "4,096");
    expect_refused("stripe_size=4\nsubfile_count=99999999999999999999\n", PC_ERR_IO, "count");
    expect_refused(KEYS "stripe_size=8\n" REST, PC_ERR_IO, "line 5 gives stripe_size again");
    expect_refused(KEYS "junk\n" REST, PC_ERR_IO, "line 5");
    expect_refused(KEYS, PC_ERR_IO, "no subfile_dir");
    expect_refused(KEYS "subfile_dir=/\nf_1_of_2\n", PC_ERR_IO, "1 of 2");
    expect_refused(KEYS "subfile_dir=/\nf_2_of_2\nf_1_of_2\n", PC_ERR_IO, "line 6");
    expect_refused(KEYS "subfile_dir=/\n../f_1_of_2\n../f_2_of_2\n", PC_ERR_IO, "line 6");
    expect_refused(KEYS REST "f=1.subfile_7_3_of_2\n", PC_ERR_IO, "line 8");
    assert_int_equal(parse_bytes("\xff\xfes\0t\0", 6), PC_ERR_IO);
    assert_non_null(strstr(pc_failure(), "UTF-16"));
}

static void a_newer_format_is_refused_whatever_else_it_holds(void **state)
{
    (void)state;
    expect_refused(KEYS "parcell_format=2\n" REST, PC_ERR_UNSUPPORTED_OPERATION, "format 2");
    expect_refused("[new]\nparcell_format=9\n", PC_ERR_UNSUPPORTED_OPERATION, "newer Parcell");
}

static size_t mutate(struct random *random, char *text, size_t length)
{
    static const char letters[] = "=\n\r \t/_-019of\xef";
    size_t at = (size_t)random_between(random, 0, (int)length);
    size_t added = (size_t)random_between(random, 0, random_between(random, 0, 30) ? 2 : 5000);
    size_t removed = (size_t)random_between(random, 0, length - at < 3 ? (int)(length - at) : 3);
    memmove(text + at + added, text + at + removed, length - at - removed);
    memset(text + at, letters[random_between(random, 0, sizeof letters - 1)], added);
    return length + added - removed;
}

static void mutants_are_refused_or_sound(void **state)
{
    static char text[32768];
    struct random random = random_stream(0);
    int accepted = 0;
    (void)state;
    for (int trial = 0; trial < 100000; trial++) {
        size_t length = (size_t)sprintf(text, KEYS "parcell_format=1\nparcell_stub_birth=1\n" REST);
        for (int changes = random_between(&random, 1, 4); changes > 0; changes--)
            length = mutate(&random, text, length);
        int error = parse_bytes(text, length);
        assert_true(outcome_is_sound(error) && (error || config.striping.count == 2));
        accepted += !error;
    }
    assert_true(accepted > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(editors_change_nothing),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(a_newer_format_is_refused_whatever_else_it_holds),
        cmocka_unit_test(mutants_are_refused_or_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
