// unit
#include "random.h"
#include "unit.h"

/* These belong to mpiexec, not to the core that unit tests link. */
#include "launcher/layout.c"  // NOLINT(bugprone-suspicious-include)
#include "launcher/options.c" // NOLINT(bugprone-suspicious-include)
#include "launcher/places.c"  // NOLINT(bugprone-suspicious-include)
#include "launcher/plan.c"    // NOLINT(bugprone-suspicious-include)

#include <unistd.h>

static const char *const pieces[] = {
    ":",         "--",  "-",         "=",      ",",    " ",       "\n",  "#",
    "",          "0",   "1",         "2",      "7",    "1048576", "-1",  "99999999999999999999",
    "localhost", "::1", "127.0.0.1", "slots=", "core", "ppr",     "PE=", "none",
    "socket",    "A",   "%s",        "\xff",   "a.out"};

static void make_text(struct random *random, int most, char text[512])
{
    *text = '\0';
    for (int left = random_between(random, 1, most); left; left--) {
        const char *piece = pieces[random_between(random, 0, PC_COUNT_OF(pieces) - 1)];
        snprintf(text + strlen(text), 512 - strlen(text), "%s", piece);
    }
}

static void add_word(struct random *random, struct pc_words *words)
{
    char text[512];
    const char *names = options[random_between(random, 0, PC_COUNT_OF(options) - 1)].names;
    int length = (int)strcspn(names, " "), choice = random_between(random, 0, 9);
    make_text(random, choice % 2 ? 1 : 5, text);
    if (choice < 3)
        pc_words_format(words, "%.*s", length, names);
    else if (choice == 3)
        pc_words_format(words, "%.*s=%s", length, names, text);
    else
        pc_words_add(words, text);
}

static void check_round_trip(const struct pc_order *order, struct random *random)
{
    struct pc_order copy;
    size_t size, size_again;
    char *bytes = pc_order_encode(order, &size);
    assert_true(pc_order_decode(&copy, bytes, size));
    assert_int_equal(copy.size, order->size);
    char *again = pc_order_encode(&copy, &size_again);
    assert_int_equal(size, size_again);
    assert_memory_equal(bytes, again, size);
    pc_order_free(&copy);
    bytes[random_between(random, 0, (int)size - 1)] = (char)random_bits(random);
    if (pc_order_decode(&copy, bytes, size))
        assert_in_range(copy.size, 1, PC_MOST_RANKS);
    pc_order_free(&copy);
    free(bytes);
    free(again);
}

static void check_plan(const struct plan *plan, struct random *random)
{
    struct cpus cpus;
    int size = 0;
    for (int i = 0; i < plan->order.count; i++) {
        assert_true(plan->order.programs[i].ranks > 0 &&
                    plan->order.programs[i].arguments.count > 0);
        size += plan->order.programs[i].ranks;
    }
    assert_int_equal(size, plan->order.size);
    int laid_out = 0, local_rank, local_size;
    for (int i = 0; i < plan->layout.count; i++)
        laid_out += plan->layout.entries[i].slots;
    if (plan->layout.count) {
        assert_int_equal(laid_out, size);
        layout_find(&plan->layout, size - 1, &local_rank, &local_size);
        assert_int_equal(local_rank, local_size - 1);
    }
    assert_true(size <= PC_MOST_RANKS && plan->input_rank < size);
    if (placement_cpus(&plan->placement, size - 1, &cpus))
        assert_true(CPU_COUNT_S(sizeof cpus, cpus.mask) > 0);
    check_round_trip(&plan->order, random);
}

static void a_command_line_gives_a_sound_plan_or_a_reason(void **state)
{
    (void)state;
    struct random random = random_stream(1);
    int sound = 0;
    char **own = environ;
    environ = (char *[]){"A=1", "B=2", NULL};
    for (int round = 0; round < 30000; round++) {
        struct pc_words words = {0};
        struct plan plan;
        add_word(&random, &words);
        for (int left = random_between(&random, 0, 7); left; left--)
            add_word(&random, &words);
        pc_describe_failure("%s", "");
        enum wish wish = plan_from_command_line(&plan, words.items);
        if (wish == WISH_RUN)
            check_plan(&plan, &random);
        assert_true(wish != WISH_UNCLEAR || *pc_failure());
        sound += wish == WISH_RUN;
        plan_free(&plan);
        pc_words_free(&words);
    }
    environ = own;
    assert_in_range(sound, 1000, 29000);
}

static void a_host_file_gives_slots_or_a_reason(void **state)
{
    (void)state;
    struct random random = random_stream(2);
    int sound = 0;
    for (int round = 0; round < 3000; round++) {
        char text[512];
        struct pc_hosts hosts = {0};
        FILE *file = fopen("hosts", "w");
        make_text(&random, 6, text);
        fprintf(file, "%s%s", round % 2 ? "localhost" : "", text);
        fclose(file);
        bool good = pc_hosts_in_file(&hosts, "hosts");
        assert_true(good ? layout_room(&hosts, 0) > 0 : strstr(pc_failure(), "hosts") != NULL);
        sound += good;
        for (int i = 0; i < hosts.count; i++)
            assert_true(hosts.entries[i].is_here || (*hosts.entries[i].name != '-' &&
                                                     !strpbrk(hosts.entries[i].name, "%=:,\xff")));
        pc_hosts_free(&hosts);
        unlink("hosts");
    }
    assert_in_range(sound, 50, 2900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_file_gives_slots_or_a_reason),
        cmocka_unit_test(a_command_line_gives_a_sound_plan_or_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
