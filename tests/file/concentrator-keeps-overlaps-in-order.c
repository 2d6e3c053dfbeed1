// unit
// threads
// Several workers serve a queue of transfers, and each read sees exactly the writes sent before it.
#include "random.h"
#include "unit.h"

#include "file/coverage.h"
#include "file/requester.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { SIZE = 16384, BATCHES = 300 };

static struct {
    _Alignas(
        PC_CACHE_LINE) char header[sizeof(struct pc_commons_header) + 2 * sizeof(struct pc_desk)];
    unsigned char data[PC_DESK_TRANSFERS][SIZE];
    struct pc_coverage everything[SIZE / PC_COVERAGE_PAGE];
} shared;

static unsigned char model[SIZE], expected[PC_DESK_TRANSFERS][SIZE];

static uint64_t place_of(const void *part)
{
    return (uint64_t)((const char *)part - (const char *)&shared);
}

static void send_one(struct pc_requester *requester, struct random *random, int slot)
{
    int from = random_between(random, 0, SIZE - 1), to = random_between(random, from + 1, SIZE);
    enum pc_direction direction = random_between(random, 0, 2) ? PC_READING : PC_WRITING;
    struct pc_window window = {
        .size = SIZE, .data = place_of(shared.data[slot]), .coverage = place_of(shared.everything)};
    memset(shared.data[slot], random_between(random, 1, 255), SIZE);
    memcpy(expected[slot], shared.data[slot], SIZE);
    if (direction == PC_WRITING)
        memcpy(model + from, expected[slot] + from, (size_t)(to - from));
    else
        memcpy(expected[slot] + from, model + from, (size_t)(to - from));
    pc_requester_move(requester, direction, &window, from, to);
}

/* This process plays both ranks: 0 serves, and 1 asks. */
static void reads_see_earlier_writes(void **state)
{
    struct pc_striping striping = {.stripe_size = 1000, .count = 1, .folder = ".", .stem = "f"};
    struct pc_crew_member members[2] = {0};
    int owner = 0;
    struct pc_crew crews[2];
    struct pc_commons commons[2];
    struct pc_concentrator ranks[2];
    struct pc_storage storage;
    struct random random = random_stream(0);
    (void)state;
    close(open("f_1_of_1", O_CREAT | O_WRONLY, 0600));
    assert_int_equal(pc_storage_open_subfiles(&storage, "f", &striping, O_RDWR, NULL, 0), 0);
    memset((void *)shared.everything, 0xff, sizeof shared.everything);
    for (int rank = 0; rank < 2; rank++) {
        crews[rank] = (struct pc_crew){
            .rank = rank, .size = 2, .members = members, .hosts = 1, .sites = 1, .owners = &owner};
        commons[rank] = (struct pc_commons){.header = (void *)&shared, .crew = &crews[rank]};
        pc_concentrator_init(&ranks[rank], &commons[rank], &storage);
    }
    assert_int_equal(pc_concentrator_start_workers(&ranks[0], PC_MOST_WORKERS), 0);
    struct pc_requester requester;
    pc_requester_init(&requester, &ranks[1], 2);
    for (int batch = 0; batch < BATCHES; batch++) {
        for (int slot = 0; slot < PC_DESK_TRANSFERS; slot++)
            send_one(&requester, &random, slot);
        assert_int_equal(pc_requester_finish(&requester, "move"), 0);
        assert_true(memcmp(shared.data, expected, sizeof expected) == 0);
    }
    pc_requester_clear(&requester);
    pc_concentrator_stop(&ranks[0]);
    pc_storage_close(&storage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_see_earlier_writes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
