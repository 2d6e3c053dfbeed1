// unit
// fuzz
#include "random.h"
#include "unit.h"

#include "base/error.h"
#include "job/pmi_wire.h"
#include "job/words.h"

#include <stdio.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static int lines_taken;

static void require(bool truth)
{
    if (!truth)
        abort();
}

/* The model: a field is the first word of the line that starts with "NAME=". */
static void check_field(const struct pc_pmi_line *line, const char *padded, const char *name)
{
    char start[16];
    snprintf(start, sizeof start, " %s=", name);
    const char *wanted = strstr(padded, start), *value = pc_pmi_field(line, name);
    require(!wanted == !value);
    if (!wanted)
        return;
    wanted += strlen(start);
    require(strlen(value) == strcspn(wanted, " ") && strncmp(value, wanted, strlen(value)) == 0);
    int number;
    if (pc_pmi_number(line, name, &number))
        require(number == strtoll(value, NULL, 10));
    char decoded[PC_PMI_LINE / 2], encoded[PC_PMI_LINE + 1];
    if (pc_hex_decode(decoded, value, strlen(value) / 2)) {
        pc_hex_encode(encoded, decoded, strlen(value) / 2);
        require(strncmp(encoded, value, strlen(value) / 2 * 2) == 0);
    }
}

/* Returns how many bytes the line had. */
static size_t check_line(const struct pc_pmi_line *line, const char *bytes, size_t size)
{
    static const char *const names[] = {"cmd", "rc", "value", "size", "msg"};
    const char *end = memchr(bytes, '\n', size);
    require(end);
    char *padded = pc_format(" %.*s", (int)(end - bytes), bytes);
    for (size_t i = 0; i < PC_COUNT_OF(names); i++)
        check_field(line, padded, names[i]);
    const char *code = pc_pmi_field(line, "rc");
    require(pc_pmi_confirms(line, "get_result") ==
            (strcmp(pc_pmi_field(line, "cmd"), "get_result") == 0 &&
             !(code && strcmp(code, "0") != 0)));
    free(padded);
    lines_taken++;
    return (size_t)(end - bytes) + 1;
}

/* The first byte says in what pieces the rest arrives. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct pc_pmi_reader reader = {0};
    struct pc_pmi_line line;
    for (size_t given = 1, taken = 1;;) {
        enum pc_pmi_outcome outcome = pc_pmi_take_line(&reader, &line);
        if (outcome == PC_PMI_TAKEN) {
            taken += check_line(&line, (const char *)bytes + taken, size - taken);
            continue;
        }
        if (outcome == PC_PMI_MALFORMED || given >= size)
            return 0;
        require(reader.filled < PC_PMI_LINE && reader.filled == given - taken);
        int64_t room = pc_min((int64_t)(size - given), (int64_t)(PC_PMI_LINE - reader.filled));
        size_t piece = (size_t)pc_min(room, bytes[0] * bytes[0] + 1);
        memcpy(reader.bytes + reader.filled, bytes + given, piece);
        reader.filled += piece;
        given += piece;
    }
}

#ifndef FUZZING
static void lines_match_the_model_however_they_arrive(void **state)
{
    static const char *const pieces[] = {"\ncmd=get_result ",
                                         "\ncmd=set ",
                                         " rc=0",
                                         " rc=-1",
                                         " value=",
                                         " size=",
                                         " msg=",
                                         "=",
                                         " ",
                                         "12",
                                         "af",
                                         "-",
                                         "99999999999999999999"};
    struct random random = random_stream(1);
    (void)state;
    for (int round = 0; round < 5000; round++) {
        char text[4 * PC_PMI_LINE] = "?cmd=x ";
        for (int left = random_between(&random, 0, 60); left; left--)
            snprintf(text + strlen(text), 32, "%s",
                     pieces[random_between(&random, 0, PC_COUNT_OF(pieces) - 1)]);
        size_t size = strlen(text),
               run = round % 50 ? 0 : (size_t)random_between(&random, 0, 2 * PC_PMI_LINE);
        memset(text + size, 'a', run);
        size += run;
        text[size++] = '\n';
        if (round % 3 == 0)
            text[random_between(&random, 0, (int)size - 1)] = (char)random_bits(&random);
        text[0] = (char)random_bits(&random);
        LLVMFuzzerTestOneInput((const uint8_t *)text, size);
    }
    assert_true(lines_taken > 10000);
}

static void bad_lines_are_refused_with_a_reason(void **state)
{
    static const char *const cases[][2] = {
        {"rc=0\n", "no command"},
        {"cmd=a\033\n", "not text"},
        {"cmd=a = = = = = = = = = = = = = = = =\n", "16 fields"}};
    struct pc_pmi_reader reader;
    struct pc_pmi_line line;
    (void)state;
    for (size_t i = 0; i < PC_COUNT_OF(cases); i++) {
        reader.filled = (size_t)snprintf(reader.bytes, sizeof reader.bytes, "%s", cases[i][0]);
        assert_int_equal(pc_pmi_take_line(&reader, &line), PC_PMI_MALFORMED);
        assert_non_null(strstr(pc_failure(), cases[i][1]));
    }
    memset(reader.bytes, 'a', reader.filled = sizeof reader.bytes);
    assert_int_equal(pc_pmi_take_line(&reader, &line), PC_PMI_MALFORMED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_match_the_model_however_they_arrive),
        cmocka_unit_test(bad_lines_are_refused_with_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
