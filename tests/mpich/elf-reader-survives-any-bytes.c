// unit
#include "random.h"
#include "unit.h"

/* This belongs to mpiexec, not to the core that unit tests link. */
#include "launcher/elf_needs.c" // NOLINT(bugprone-suspicious-include)

struct program {
    Elf64_Ehdr header;
    Elf64_Phdr segments[2];
    Elf64_Dyn entries[6];
    char strings[24];
};

enum { ADDRESS = 0x400000 };

static const struct program good = {
    .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64},
               .e_phoff = offsetof(struct program, segments),
               .e_phnum = 2},
    .segments = {{.p_type = PT_LOAD, .p_vaddr = ADDRESS, .p_filesz = sizeof good},
                 {.p_type = PT_DYNAMIC, .p_offset = offsetof(struct program, entries)}},
    .entries = {{DT_NEEDED, {0}},
                {DT_NEEDED, {5}},
                {DT_RPATH, {10}},
                {DT_RUNPATH, {14}},
                {DT_STRTAB, {ADDRESS + offsetof(struct program, strings)}}},
    .strings = "liba\0libb\0old\0newer",
};

static void a_good_program_is_read(void **state)
{
    (void)state;
    struct elf_needs needs = elf_read_needs(&good, sizeof good, "libb");
    assert_string_equal(needs.library, "libb");
    assert_string_equal(needs.rpath, "old");
    assert_string_equal(needs.runpath, "newer");
    assert_null(elf_read_needs(&good, sizeof good, "lib").library);
}

static void check_within(const char *text, const char *bytes, size_t size)
{
    assert_true(!text || (text >= bytes && text + strlen(text) < bytes + size));
}

static void damage_stays_within_the_bytes(void **state)
{
    (void)state;
    static const uint64_t odd[] = {0, 1, sizeof good - 1, sizeof good, INT64_MAX, UINT64_MAX};
    struct random random = random_stream(0);
    for (int round = 0; round < 200000; round++) {
        size_t size = round % 2 ? sizeof good : (size_t)random_between(&random, 8, sizeof good);
        char *bytes = malloc(size);
        memcpy(bytes, &good, size);
        for (int left = random_between(&random, 0, 3); left; left--) {
            int at = random_between(&random, 0, (int)size - 8);
            if (random_bits(&random) % 2)
                bytes[at] = (char)random_bits(&random);
            else
                memcpy(bytes + (at & ~7), &odd[random_bits(&random) % PC_COUNT_OF(odd)], 8);
        }
        struct elf_needs needs = elf_read_needs(bytes, size, "libb");
        check_within(needs.library, bytes, size);
        check_within(needs.rpath, bytes, size);
        check_within(needs.runpath, bytes, size);
        free(bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_good_program_is_read),
                                       cmocka_unit_test(damage_stays_within_the_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
