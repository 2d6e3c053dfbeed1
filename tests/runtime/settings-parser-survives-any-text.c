// unit
#include "base/error.h"
#include "base/settings.h"
#include "random.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>

static int64_t parsed(enum pc_setting_id id, const char *text)
{
    int64_t value = -1;
    return pc_setting_parse(id, text, &value) ? value : -1;
}

static void sizes_take_units(void **state)
{
    (void)state;
    static const char *const units[] = {"", "K", " m", "GiB", "tb"};
    struct random random = random_stream(1);
    for (int round = 0; round < 10000; round++) {
        char text[64];
        int unit = random_between(&random, 0, 4);
        int64_t number = random_between(&random, 0, 3000), bytes = number << 10 * unit;
        snprintf(text, sizeof text, " %lld%s ", (long long)number, units[unit]);
        bool fits = bytes > 0 && bytes <= pc_settings[PC_SETTING_STRIPE_SIZE].most;
        assert_int_equal(parsed(PC_SETTING_STRIPE_SIZE, text), fits ? bytes : -1);
    }
}

static void near_misses_are_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"",      " ",    "K",         "-1",
                                        "1.5M",  "0x10", "1e3",       "4KK",
                                        "4 K 4", "4iB",  "16777216T", "99999999999999999999"};
    for (size_t i = 0; i < PC_COUNT_OF(texts); i++)
        assert_int_equal(parsed(PC_SETTING_STRIPE_SIZE, texts[i]), -1);
    assert_int_equal(parsed(PC_SETTING_SUBFILES, "1K"), -1);
    assert_int_equal(parsed(PC_SETTING_SINGLE_COPY, "OFF"), PC_SINGLE_COPY_OFF);
    assert_int_equal(parsed(PC_SETTING_SINGLE_COPY, "of"), -1);
    assert_non_null(strstr(pc_failure(), "auto, on, off"));
}

static void make_noise(struct random *random, char *text, int most)
{
    static const char likely[] = "0123456789999 \t-+KMGTiBkmonfaut%";
    int length = random_between(random, 0, random_between(random, 0, 9) ? 6 : most);
    for (int i = 0; i < length; i++)
        if (random_between(random, 0, 15))
            text[i] = likely[random_between(random, 0, sizeof likely - 2)];
        else
            text[i] = (char)random_between(random, 1, 255);
    text[length] = '\0';
}

static void noise_is_refused_or_in_range(void **state)
{
    (void)state;
    struct random random = random_stream(2);
    for (int round = 0; round < 100000; round++) {
        enum pc_setting_id id = random_between(&random, 0, PC_SETTING_COUNT - 1);
        const struct pc_setting *setting = &pc_settings[id];
        char text[1000];
        int64_t value = -1;
        make_noise(&random, text, sizeof text - 1);
        if (setting->form == PC_FORM_TEXT)
            continue;
        if (!pc_setting_parse(id, text, &value))
            assert_true(value == -1 && strstr(pc_failure(), "is not"));
        else if (setting->form == PC_FORM_CHOICE)
            assert_non_null(strcasestr(text, setting->choices[value]));
        else
            assert_in_range(value, setting->least, setting->most);
    }
}

/* A bad value comes last, since the environment is read only until that first succeeds. */
static void any_name_is_harmless(void **state)
{
    (void)state;
    extern char **environ;
    char **saved = environ, variable[400] = "PARCELL_";
    struct random random = random_stream(3);
    environ = (char *[]){variable, "PARCELL_SUBFILES=many", NULL};
    for (int round = 0; round < 3000; round++) {
        make_noise(&random, variable + strlen("PARCELL_"), 300);
        assert_false(pc_settings_load(false));
        assert_non_null(strstr(pc_failure(), "PARCELL_SUBFILES: \"many\""));
    }
    environ = saved;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_take_units),
        cmocka_unit_test(near_misses_are_refused),
        cmocka_unit_test(noise_is_refused_or_in_range),
        cmocka_unit_test(any_name_is_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
