#include "file/requester.h"

#include "base/memory.h"
#include "file/coverage.h"
#include "file/file.h"
#include "file/service.h"

#include <string.h>

static const struct pc_window no_window;

static const struct pc_crew *crew_of(const struct pc_requester *requester)
{
    return requester->own->commons->crew;
}

static struct pc_desk *desk_of(const struct pc_requester *requester)
{
    return pc_commons_own_desk(requester->own->commons);
}

static struct pc_transfer *record(const struct pc_requester *requester, int64_t number)
{
    return &desk_of(requester)->transfers[number % PC_DESK_TRANSFERS];
}

void pc_requester_await_buffers(struct pc_requester *requester, int64_t ticket)
{
    for (int64_t number = requester->retired; number < ticket; number++)
        pc_commons_wait_for_flag(requester->own->commons,
                                 &record(requester, number)->buffer_is_free);
}

bool pc_requester_await(struct pc_requester *requester, int64_t ticket)
{
    for (; requester->retired < ticket; requester->retired++) {
        struct pc_transfer *transfer = record(requester, requester->retired);
        pc_commons_wait_for_flag(requester->own->commons, &transfer->is_done);
        requester->size = pc_max(requester->size, transfer->size);
        if (!requester->failure.number) {
            requester->failure = transfer->result;
            requester->failed_rank = transfer->concentrator;
        }
    }
    return !requester->failure.number;
}

int pc_requester_finish(struct pc_requester *requester, const char *verb)
{
    pc_requester_await(requester, requester->sent);
    int error = pc_storage_error(requester->own->storage, requester->failure, verb);
    requester->failure = (struct pc_outcome){0};
    requester->size = 0;
    if (error && crew_of(requester)->hosts > 1)
        return pc_fail(error, "on the host of the file's rank %d: %s", requester->failed_rank,
                       pc_failure());
    return error;
}

/* Fills in the next record, as soon as that is free. */
static struct pc_transfer *take_record(struct pc_requester *requester,
                                       const struct pc_transfer *wanted)
{
    pc_requester_await(requester, requester->sent + 1 - PC_DESK_TRANSFERS);
    return memcpy(record(requester, requester->sent++), wanted, sizeof *wanted);
}

/* A transfer to another site, while it is cut into orders. */
struct shipment {
    struct pc_requester *requester;
    const struct pc_transfer *wanted;
    const struct pc_window *window;
    int64_t most_bytes;
    int most_combs;
    struct pc_combs combs;
};

static void expect_receipt(struct shipment *shipment, int64_t slot)
{
    struct pc_expectation *expected = &shipment->requester->expected[slot];
    struct pc_transfer *transfer = take_record(shipment->requester, shipment->wanted);
    bool fetches = pc_operation_fetches(transfer->operation);
    expected->combs = fetches ? pc_clone(&shipment->combs, sizeof shipment->combs) : NULL;
    atomic_store(&transfer->buffer_is_free, !fetches);
    atomic_store(&expected->is_open, true);
}

static void send_order(struct shipment *shipment)
{
    const struct pc_commons *commons = shipment->requester->own->commons;
    const struct pc_transfer *wanted = shipment->wanted;
    struct pc_combs *combs = &shipment->combs;
    int64_t slot = shipment->requester->sent % PC_DESK_TRANSFERS;
    expect_receipt(shipment, slot);
    size_t comb_bytes = (size_t)combs->count * sizeof *combs->items;
    size_t data_bytes = pc_operation_delivers(wanted->operation) ? (size_t)combs->bytes : 0;
    struct pc_order_memo *order = pc_resize(NULL, 1, sizeof *order + comb_bytes + data_bytes);
    *order = (struct pc_order_memo){.memo = {.kind = PC_MEMO_ORDER, .value = slot},
                                    .operation = wanted->operation,
                                    .comb_count = combs->count,
                                    .base = wanted->base,
                                    .turn = shipment->window->turn};
    memcpy(order->combs, combs->items, comb_bytes);
    if (data_bytes)
        pc_combs_pack(combs->items, combs->count, pc_commons_at(commons, wanted->data),
                      (char *)&order->combs[combs->count]);
    pc_memo_send(commons->crew, wanted->concentrator, &order->memo,
                 sizeof *order + comb_bytes + data_bytes);
    free(order);
    combs->count = 0;
    combs->bytes = 0;
}

static void ship_run(struct shipment *shipment, struct pc_run run)
{
    while (run.length > 0) {
        int64_t length = pc_min(run.length, shipment->most_bytes - shipment->combs.bytes);
        if (length > 0 && pc_combs_add(&shipment->combs, (uint32_t)run.offset, (uint32_t)length,
                                       shipment->most_combs))
            run = (struct pc_run){run.offset + length, run.length - length};
        else
            send_order(shipment);
    }
}

static void ship_marked(struct shipment *shipment, int64_t from, int64_t to)
{
    const struct pc_window *window = shipment->window;
    const struct pc_coverage *coverage =
        pc_commons_at(shipment->requester->own->commons, window->coverage);
    from -= window->base;
    for (struct pc_run run; (run = pc_coverage_next(coverage, from, to - window->base)).length;
         from = run.offset + run.length)
        ship_run(shipment, run);
}

static void ship_stripes(struct shipment *shipment, int subfile, int64_t from, int64_t to)
{
    const struct pc_striping *striping = &shipment->requester->own->storage->striping;
    int64_t end = pc_striping_place(striping, subfile, to);
    for (int64_t place = pc_striping_place(striping, subfile, from), length; place < end;
         place += length) {
        int64_t offset = pc_striping_offset(striping, subfile, place);
        length = pc_striping_piece(striping, place, end);
        ship_marked(shipment, offset, offset + length);
    }
}

static void ship(struct pc_requester *requester, const struct pc_transfer *wanted,
                 const struct pc_window *window)
{
    const struct pc_striping *striping = &requester->own->storage->striping;
    struct shipment shipment = {
        requester, wanted, window, pc_order_most_bytes(), pc_order_most_combs(), {0}};
    int64_t from = wanted->offset, to = from + wanted->length;
    int touched = striping->count && from < to ? pc_striping_touched(striping, from, to - from) : 0;
    for (int i = 0; i < touched; i++) {
        int subfile = pc_striping_subfile(striping, from, i);
        if (crew_of(requester)->owners[subfile] == wanted->concentrator)
            ship_stripes(&shipment, subfile, from, to);
    }
    if (!striping->count)
        ship_marked(&shipment, from, to);
    if (shipment.combs.count > 0 || from == to)
        send_order(&shipment);
}

void pc_requester_ask(struct pc_requester *requester, int rank, enum pc_operation operation,
                      const struct pc_window *window, int64_t from, int64_t to)
{
    const struct pc_transfer wanted = {.concentrator = rank,
                                       .requester = crew_of(requester)->rank,
                                       .context = requester->own->commons->offset,
                                       .operation = operation,
                                       .offset = from,
                                       .length = to - from,
                                       .base = window->base,
                                       .data = window->data,
                                       .coverage = window->coverage};
    if (pc_crew_is_neighbor(crew_of(requester), rank))
        pc_concentrator_submit(requester->own, take_record(requester, &wanted));
    else
        ship(requester, &wanted, window);
}

/* This rank's own share, which it serves at once, comes last. */
int64_t pc_requester_move(struct pc_requester *requester, enum pc_direction direction,
                          const struct pc_window *window, int64_t from, int64_t to)
{
    const struct pc_striping *striping = &requester->own->storage->striping;
    const struct pc_crew *crew = crew_of(requester);
    enum pc_operation operation = (enum pc_operation)direction;
    bool has_share = !striping->count;
    int touched = has_share ? 0 : pc_striping_touched(striping, from, to - from);
    int64_t move = ++requester->moves;
    for (int i = 0; i < touched; i++) {
        int owner = crew->owners[pc_striping_subfile(striping, from, i)];
        if (owner == crew->rank)
            has_share = true;
        else if (requester->asked_in[owner] != move)
            pc_requester_ask(requester, owner, operation, window, from, to);
        requester->asked_in[owner] = move;
    }
    if (has_share)
        pc_requester_ask(requester, crew->rank, operation, window, from, to);
    return requester->sent;
}

static void ask_others(struct pc_requester *requester, enum pc_operation operation)
{
    const struct pc_crew *crew = crew_of(requester);
    for (int i = 0; i < crew->concentrator_count; i++)
        if (i != crew->concentrator)
            pc_requester_ask(requester, crew->concentrators[i], operation, &no_window, 0, 0);
}

int pc_requester_flush(struct pc_requester *requester, bool everywhere)
{
    if (everywhere)
        ask_others(requester, PC_OPERATION_FLUSH);
    pc_requester_ask(requester, crew_of(requester)->rank, PC_OPERATION_FLUSH, &no_window, 0, 0);
    return pc_requester_finish(requester, "write");
}

int pc_requester_measure(struct pc_requester *requester, const char *verb, int64_t *size)
{
    const struct pc_storage *storage = requester->own->storage;
    if (pc_storage_is_plain(storage) || crew_of(requester)->hosts == 1)
        return pc_storage_error(storage, pc_storage_size(storage, size), verb);
    ask_others(requester, PC_OPERATION_MEASURE);
    pc_requester_ask(requester, crew_of(requester)->rank, PC_OPERATION_MEASURE, &no_window, 0, 0);
    pc_requester_await(requester, requester->sent);
    *size = requester->size;
    return pc_requester_finish(requester, verb);
}

static const char *check_receipt(const struct pc_requester *requester,
                                 const struct pc_receipt_memo *receipt, size_t length)
{
    int64_t slot = receipt->memo.value, subfiles = requester->own->storage->striping.count;
    if (slot < 0 || slot >= PC_DESK_TRANSFERS || !atomic_load(&requester->expected[slot].is_open) ||
        record(requester, slot)->concentrator != receipt->memo.sender)
        return "a file's receipt answers no order";
    if (receipt->result.number < 0 || receipt->result.subfile < 0 ||
        receipt->result.subfile >= pc_max(subfiles, 1) || receipt->size < 0)
        return "a file's receipt has a bad result";
    const struct pc_combs *combs = requester->expected[slot].combs;
    if (length - sizeof *receipt != (combs && !receipt->result.number ? (size_t)combs->bytes : 0))
        return "a file's receipt has the wrong amount of data";
    return NULL;
}

const char *pc_requester_receive(struct pc_file *file, const struct pc_memo *memo, size_t length)
{
    struct pc_requester *requester = &file->requester;
    const struct pc_receipt_memo *receipt = (const void *)memo;
    const char *fault = check_receipt(requester, receipt, length);
    if (fault)
        return fault;
    struct pc_expectation *expected = &requester->expected[memo->value];
    struct pc_transfer *transfer = record(requester, memo->value);
    if (length > sizeof *receipt)
        pc_combs_unpack(expected->combs->items, expected->combs->count,
                        pc_commons_at(&file->commons, transfer->data), receipt->packed);
    free(expected->combs);
    atomic_store(&expected->is_open, false);
    transfer->result = receipt->result;
    transfer->size = receipt->size;
    atomic_store(&transfer->buffer_is_free, true);
    atomic_store(&transfer->is_done, true);
    pc_bell_ring(&desk_of(requester)->bell);
    return NULL;
}

void pc_requester_init(struct pc_requester *requester, struct pc_concentrator *own, int ranks)
{
    *requester = (struct pc_requester){
        .own = own, .asked_in = pc_alloc_array((size_t)ranks, sizeof *requester->asked_in)};
}

void pc_requester_clear(struct pc_requester *requester)
{
    free(requester->asked_in);
}
