// unit
// fuzz
// Whatever comes from another host is refused, or else stays within the window that it is for.
#include "random.h"
#include "unit.h"

#include "base/memory.h"
#include "file/coverage.h"
#include "file/file.h"
#include "file/party.h"
#include "file/service.h"

#include <fcntl.h>
#include <string.h>

enum { WINDOW = 8192, LONGEST = 2048, RANKS = 3, TRIALS = 100000 };

/* In place of the network: all that transport/net/aside.c defines. */
void pc_asides_add(void *operation);
void pc_asides_deliver(void);

static _Thread_local _Alignas(8) unsigned char sent[LONGEST];

size_t pc_aside_most(void)
{
    return LONGEST;
}

void pc_aside_send(int process, const void *head, size_t length, const void *body, size_t more)
{
    (void)body;
    if (process <= 0 || process >= RANKS || length > LONGEST || more != 0)
        abort(); /* a fuzzer has no cmocka */
    memcpy(sent, head, length);
}

void pc_aside_on(pc_aside_handler *handler)
{
    (void)handler;
}

void pc_asides_add(void *operation)
{
    (void)operation;
}

void pc_asides_deliver(void)
{
}

/* This is rank 0, and each rank is a site. */
static struct pc_file file;
static struct pc_crew_member members[RANKS] = {{0, 0, 0, 0}, {1, 1, 1, 7}, {2, 2, 2, 7}};
static int ranks[RANKS] = {0, 1, 2};
static struct pc_bell bell, *bells = &bell;
static struct pc_window first_own;

static int open_file(void **state)
{
    (void)state;
    members[0].file_id = pc_memos_new_id();
    file.crew = (struct pc_crew){.size = RANKS,
                                 .members = members,
                                 .hosts = RANKS,
                                 .sites = RANKS,
                                 .leaders = ranks,
                                 .neighbors = ranks,
                                 .neighbor_count = 1};
    file.commons =
        (struct pc_commons){.crew = &file.crew, .window_size = WINDOW, .seat_bells = &bells};
    first_own = pc_commons_own_window(&file.commons, 0);
    file.commons.header = aligned_alloc(4096, first_own.data + WINDOW);
    memset(file.commons.header, 0, first_own.data + WINDOW);
    pc_storage_open_plain(&file.storage, "null", open("/dev/null", O_RDWR));
    pc_concentrator_init(&file.concentrator, &file.commons, &file.storage);
    pc_requester_init(&file.requester, &file.concentrator, RANKS);
    pc_memos_start(&file);
    return pc_concentrator_start_workers(&file.concentrator, 1);
}

/* From a copy of just that length, so that a sanitizer sees any reading past it. */
static const char *receive(int process, const void *bytes, size_t length)
{
    void *copy = pc_clone(bytes, length);
    const char *fault = pc_memos_receive(process, copy, length);
    free(copy);
    return fault;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!file.commons.header)
        open_file(NULL);
    if (size > 0)
        receive(1, data, size);
    return 0;
}

#ifndef FUZZING
static struct pc_memo heading(enum pc_memo_kind kind, int64_t value)
{
    return (struct pc_memo){members[0].file_id, kind, 1, value};
}

static size_t make_order(void *memory, enum pc_operation operation, struct pc_comb comb)
{
    struct pc_order_memo *order = memory;
    bool has_comb = pc_operation_fetches(operation) || pc_operation_delivers(operation);
    size_t data = pc_operation_delivers(operation) ? comb.count * comb.length : 0;
    *order = (struct pc_order_memo){heading(PC_MEMO_ORDER, 3), operation, has_comb, 0, 0};
    order->combs[0] = comb;
    for (size_t i = 0; i < data; i++)
        ((char *)&order->combs[1])[i] = (char)('a' + i);
    return sizeof *order + has_comb * sizeof comb + data;
}

static void orders_move_just_their_bytes(void **state)
{
    _Alignas(8) char order[LONGEST];
    struct pc_window window = pc_commons_shared_window(&file.commons, 0);
    (void)state;
    size_t length = make_order(order, PC_OPERATION_DEPOSIT, (struct pc_comb){WINDOW - 7, 2, 5, 2});
    for (size_t shorter = 1; shorter < length; shorter++)
        assert_non_null(receive(1, order, shorter));
    assert_non_null(receive(2, order, length));
    assert_null(receive(1, order, length));
    struct pc_run run = pc_coverage_next(pc_commons_at(&file.commons, window.coverage), 0, WINDOW);
    assert_true(run.offset == WINDOW - 7 && run.length == 2);

    length = make_order(order, PC_OPERATION_COLLECT, (struct pc_comb){WINDOW - 8, 8, 8, 1});
    assert_null(receive(1, order, length));
    assert_memory_equal(((struct pc_receipt_memo *)sent)->packed, "\0ab\0\0\0cd", 8);
    length = make_order(order, PC_OPERATION_DEPOSIT, (struct pc_comb){WINDOW - 6, 2, 5, 2});
    assert_non_null(receive(1, order, length));
}

/* Asks for 10 bytes, and returns where the receipt must put them. */
static char *await_receipt(struct pc_receipt_memo *receipt)
{
    struct pc_window window = pc_commons_shared_window(&file.commons, 1);
    struct pc_marker marker = {.coverage = pc_commons_at(&file.commons, window.coverage)};
    pc_marker_add(&marker, 20, 30);
    pc_marker_finish(&marker);
    pc_requester_ask(&file.requester, 1, PC_OPERATION_READ, &window, 20, 30);
    *receipt =
        (struct pc_receipt_memo){.memo = heading(PC_MEMO_RECEIPT, ((struct pc_memo *)sent)->value)};
    memcpy(receipt->packed, "0123456789", 11);
    return (char *)pc_commons_at(&file.commons, window.data) + 20;
}

static void a_receipt_must_fit_its_order(void **state)
{
    _Alignas(8) char bytes[LONGEST];
    struct pc_receipt_memo *receipt = (void *)bytes;
    const char *data = await_receipt(receipt);
    (void)state;
    assert_non_null(receive(1, receipt, sizeof *receipt + 9));
    assert_non_null(receive(1, receipt, sizeof *receipt + 11));
    receipt->memo.sender = 2;
    assert_non_null(receive(2, receipt, sizeof *receipt + 10));
    receipt->memo.sender = 1;
    assert_string_equal(data, "");
    assert_null(receive(1, receipt, sizeof *receipt + 10));
    assert_string_equal(data, "0123456789");
    assert_non_null(receive(1, receipt, sizeof *receipt + 10));
    assert_int_equal(pc_requester_finish(&file.requester, "read"), 0);
}

static size_t make_sound_memo(struct random *random, void *memory)
{
    enum pc_memo_kind kind = random_between(random, 0, PC_MEMO_KINDS + 4) % PC_MEMO_KINDS;
    uint32_t length = (uint32_t)random_between(random, 1, 30);
    struct pc_comb comb = {random_between(random, WINDOW - 600, WINDOW - 500), length, length + 20,
                           10};
    if (kind == PC_MEMO_ORDER)
        return make_order(memory, random_between(random, 0, PC_OPERATIONS - 1), comb);
    uint64_t meeting = atomic_load(&file.commons.header->held) + random_between(random, 1, 2);
    *(struct pc_party_memo *)memory =
        (struct pc_party_memo){.memo = heading(kind, (int64_t)meeting)};
    return kind == PC_MEMO_RECEIPT   ? sizeof(struct pc_receipt_memo)
           : kind <= PC_MEMO_VERDICT ? sizeof(struct pc_party_memo)
                                     : sizeof(struct pc_memo);
}

static void damage_is_refused_or_harmless(void **state)
{
    static const uint32_t edges[] = {0, 1, 2, WINDOW - 1, WINDOW, INT32_MAX, 1U << 31, UINT32_MAX};
    static const char zeros[WINDOW];
    struct random random = random_stream(0);
    int refused = 0;
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        _Alignas(8) uint32_t words[LONGEST / 4] = {0};
        size_t length = make_sound_memo(&random, words);
        for (int changes = random_between(&random, 0, 3); changes > 0; changes--)
            words[random_between(&random, 0, 19)] =
                trial % 4 ? edges[random_between(&random, 0, PC_COUNT_OF(edges) - 1)]
                          : (uint32_t)random_bits(&random);
        length = trial % 8 ? length : (size_t)random_between(&random, 1, LONGEST);
        refused += receive(random_between(&random, 1, 8) == 1 ? 2 : 1, words, length) != NULL;
    }
    assert_in_range(refused, TRIALS / 10, TRIALS * 9 / 10);
    assert_memory_equal(pc_commons_at(&file.commons, first_own.data), zeros, WINDOW);
}

static int close_file(void **state)
{
    (void)state;
    pc_memos_stop(&file);
    pc_concentrator_stop(&file.concentrator);
    pc_requester_clear(&file.requester);
    pc_storage_close(&file.storage);
    free(file.commons.header);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(orders_move_just_their_bytes),
                                       cmocka_unit_test(a_receipt_must_fit_its_order),
                                       cmocka_unit_test(damage_is_refused_or_harmless)};
    return cmocka_run_group_tests(tests, open_file, close_file);
}
#endif
