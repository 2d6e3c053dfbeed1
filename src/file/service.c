#include "file/service.h"

#include "base/memory.h"
#include "file/coverage.h"
#include "file/file.h"

#include <string.h>

/* A copy of its order follows it. */
struct errand {
    struct pc_task task;
    struct pc_transfer transfer;
    struct pc_comb_reach reach;
};

static const char *packed_in(const struct pc_order_memo *order)
{
    return (const char *)&order->combs[order->comb_count];
}

static struct pc_receipt_memo *new_receipt(const struct pc_order_memo *order, int64_t bytes)
{
    size_t room = pc_operation_fetches(order->operation) ? (size_t)bytes : 0;
    struct pc_receipt_memo *receipt = pc_resize(NULL, 1, sizeof *receipt + room);
    *receipt =
        (struct pc_receipt_memo){.memo = {.kind = PC_MEMO_RECEIPT, .value = order->memo.value}};
    return receipt;
}

static void answer(const struct pc_commons *commons, const struct pc_order_memo *order,
                   struct pc_receipt_memo *receipt, int64_t bytes)
{
    bool has_data = pc_operation_fetches(order->operation) && !receipt->result.number;
    pc_memo_send(commons->crew, order->memo.sender, &receipt->memo,
                 sizeof *receipt + (has_data ? (size_t)bytes : 0));
    free(receipt);
}

static void mark(const struct pc_order_memo *order, struct pc_coverage *coverage)
{
    struct pc_marker marker = {.coverage = coverage};
    for (const struct pc_comb *comb = order->combs; comb < order->combs + order->comb_count; comb++)
        for (uint32_t i = 0; i < comb->count; i++) {
            uint64_t start = (uint64_t)pc_comb_tooth(comb, i);
            pc_marker_add(&marker, start, start + comb->length);
        }
    pc_marker_finish(&marker);
}

static void serve_from_window(const struct pc_commons *commons, const struct pc_order_memo *order,
                              int64_t bytes)
{
    struct pc_window window = pc_commons_shared_window(commons, order->turn);
    struct pc_receipt_memo *receipt = new_receipt(order, bytes);
    char *data = pc_commons_at(commons, window.data);
    if (order->operation == PC_OPERATION_COLLECT) {
        pc_combs_pack(order->combs, order->comb_count, data, receipt->packed);
    } else {
        pc_combs_unpack(order->combs, order->comb_count, data, packed_in(order));
        mark(order, pc_commons_at(commons, window.coverage));
    }
    answer(commons, order, receipt, bytes);
}

static struct pc_outcome write_runs(const struct pc_storage *storage,
                                    const struct pc_order_memo *order)
{
    char *packed = (char *)packed_in(order);
    struct pc_outcome outcome = {0};
    for (const struct pc_comb *comb = order->combs; comb < order->combs + order->comb_count; comb++)
        for (uint32_t i = 0; !outcome.number && i < comb->count; i++, packed += comb->length)
            outcome = pc_storage_move(storage, PC_WRITING, packed, comb->length,
                                      order->base + pc_comb_tooth(comb, i));
    return outcome;
}

/* Across the gaps, as for a neighbor. */
static struct pc_outcome read_runs(const struct pc_storage *storage,
                                   const struct pc_order_memo *order, struct pc_comb_reach reach,
                                   char *packed)
{
    int64_t length = reach.to - reach.from;
    char *range = pc_alloc((size_t)length);
    struct pc_outcome outcome =
        pc_storage_move(storage, PC_READING, range, length, order->base + reach.from);
    pc_combs_pack(order->combs, order->comb_count, pc_offset(range, -reach.from), packed);
    free(range);
    return outcome;
}

static void run_errand(struct pc_concentrator *concentrator, struct pc_task *task)
{
    const struct errand *errand = (struct errand *)task;
    const struct pc_order_memo *order = (const void *)(errand + 1);
    const struct pc_storage *storage = concentrator->storage;
    struct pc_receipt_memo *receipt = new_receipt(order, errand->reach.bytes);
    if (order->operation == PC_OPERATION_READ)
        receipt->result = read_runs(storage, order, errand->reach, receipt->packed);
    else if (order->operation == PC_OPERATION_WRITE)
        receipt->result = write_runs(storage, order);
    else if (order->operation == PC_OPERATION_FLUSH)
        receipt->result = pc_concentrator_flush(concentrator);
    else
        receipt->result = pc_storage_own_size(storage, &receipt->size);
    answer(concentrator->commons, order, receipt, errand->reach.bytes);
}

static struct pc_task *new_errand(const struct pc_order_memo *order, size_t length,
                                  struct pc_comb_reach reach)
{
    struct errand *errand = pc_resize(NULL, 1, sizeof *errand + length);
    *errand = (struct errand){.task = {.transfer = &errand->transfer, .run = run_errand},
                              .transfer = {.operation = order->operation,
                                           .offset = order->base + reach.from,
                                           .length = reach.to - reach.from},
                              .reach = reach};
    memcpy(errand + 1, order, length);
    return &errand->task;
}

static bool is_for_window(const struct pc_order_memo *order)
{
    return order->operation == PC_OPERATION_COLLECT || order->operation == PC_OPERATION_DEPOSIT;
}

static const char *check(const struct pc_commons *commons, const struct pc_order_memo *order,
                         size_t length, struct pc_comb_reach *reach)
{
    if (order->operation < 0 || order->operation >= PC_OPERATIONS || order->turn < 0 ||
        order->base < 0 || order->base > PC_LARGEST_OFFSET)
        return "a file's order has a bad operation or offset";
    size_t rest = length - sizeof *order;
    int64_t limit = is_for_window(order) ? commons->window_size : PC_LARGEST_OWN_WINDOW;
    if (order->comb_count < 0 || (size_t)order->comb_count > rest / sizeof *order->combs ||
        !pc_combs_measure(order->combs, order->comb_count, limit, reach) ||
        reach->bytes > pc_order_most_bytes())
        return "a file's order reaches outside its window";
    bool delivers = pc_operation_delivers(order->operation);
    rest -= (size_t)order->comb_count * sizeof *order->combs;
    if (rest != (delivers ? (size_t)reach->bytes : 0) ||
        (reach->bytes > 0) != (delivers || pc_operation_fetches(order->operation)))
        return "a file's order has the wrong amount of data";
    return NULL;
}

const char *pc_service_receive(struct pc_file *file, const struct pc_memo *memo, size_t length)
{
    const struct pc_order_memo *order = (const void *)memo;
    struct pc_comb_reach reach;
    const char *fault = check(&file->commons, order, length, &reach);
    if (fault)
        return fault;
    if (is_for_window(order))
        serve_from_window(&file->commons, order, reach.bytes);
    else if (!pc_concentrator_add(&file->concentrator, new_errand(order, length, reach)))
        return "a file's order came to a rank that serves none";
    return NULL;
}
