/* Operations on memory that this process can reach. */
#include "base/error.h"
#include "message/stream.h"
#include "window/control.h"
#include "window/transfer.h"

#include <string.h>

enum { MOST_PACKED = 4096, LARGEST_ELEMENT = 32 };

int pc_not_attached(int rank, int64_t address, int64_t bytes)
{
    return pc_fail(PC_ERR_RMA_RANGE,
                   "an operation reached for %lld bytes at 0x%llx on rank %d, which has not "
                   "attached them all to the window.",
                   (long long)bytes, (unsigned long long)address, rank);
}

/* A layout may skip over memory that is not attached. */
static int check_attached(const struct pc_win *win, const struct pc_transfer *transfer)
{
    if (pc_ranges_cover(&win->regions, (uintptr_t)transfer->span.offset, transfer->span.length))
        return 0;
    struct pc_run runs[64];
    for (int64_t at = 0, covered; at < transfer->bytes; at += covered) {
        int count = pc_data_runs(&transfer->layout, at, transfer->bytes - at, runs,
                                 PC_COUNT_OF(runs), &covered);
        for (int i = 0; i < count; i++) {
            int64_t address = transfer->offset + runs[i].offset;
            if (!pc_ranges_cover(&win->regions, (uintptr_t)address, runs[i].length))
                return pc_not_attached(win->comm->rank, address, runs[i].length);
        }
    }
    return 0;
}

static void swap_if_equal(const struct pc_transfer *transfer, void *there)
{
    struct pc_guard *guard = pc_guard_at(transfer->target->control, transfer->offset);
    const char *operand = transfer->operand->base;
    size_t bytes = (size_t)transfer->bytes;
    pc_guard_take(guard);
    memcpy(transfer->result->base, there, bytes);
    if (memcmp(there, operand + bytes, bytes) == 0)
        memcpy(there, operand, bytes);
    pc_guard_drop(guard);
}

/* A part of a stream, in place if it is a run, and else packed into `scratch`. */
static const void *view(const struct pc_data *data, int64_t at, int64_t bytes, void *scratch)
{
    if (pc_data_is_run(data))
        return pc_offset(pc_data_start(data), at);
    pc_data_pack(data, at, scratch, bytes);
    return scratch;
}

/* A part of the stream that is done under one set of guards. */
struct step {
    int64_t bytes;
    unsigned guards;
};

static struct step plan_step(const struct pc_transfer *transfer, int64_t at, bool writes)
{
    int64_t room = PC_STRIPE;
    struct pc_run starts = transfer->span;
    if (pc_data_is_run(&transfer->layout)) {
        starts = (struct pc_run){starts.offset + at, 1};
        room -= (int64_t)((uint64_t)starts.offset % PC_STRIPE);
    }
    if ((writes && !pc_data_is_run(transfer->operand)) ||
        (transfer->result && !pc_data_is_run(&transfer->layout)))
        room = pc_min(room, MOST_PACKED);
    int64_t left = (writes ? transfer->operand_bytes : transfer->bytes) - at;
    return (struct step){left <= room ? left : pc_round_up(room, transfer->element->size),
                         pc_guards_over(starts.offset, starts.length)};
}

static void accumulate(const struct pc_transfer *transfer, const struct pc_data *there)
{
    struct pc_control *control = transfer->target->control;
    char scratch[MOST_PACKED + LARGEST_ELEMENT];
    for (int64_t at = 0; at < transfer->bytes;) {
        bool writes = at < transfer->operand_bytes;
        struct step step = plan_step(transfer, at, writes);
        pc_guards_take(control, step.guards);
        if (transfer->result)
            pc_stream_write(transfer->result, at, view(there, at, step.bytes, scratch), step.bytes);
        if (writes)
            pc_op_accumulate(pc_builtin_op(transfer->op),
                             view(transfer->operand, at, step.bytes, scratch), there, at,
                             step.bytes);
        pc_guards_drop(control, step.guards);
        pc_guards_give_way(control, step.guards);
        at += step.bytes;
    }
}

int pc_transfer_directly(const struct pc_win *win, const struct pc_transfer *transfer)
{
    int error = pc_win_is_dynamic(win) ? check_attached(win, transfer) : 0;
    if (error)
        return error;
    struct pc_data there = transfer->layout;
    there.base = pc_offset(transfer->target->base, transfer->offset);
    if (transfer->op == PC_SWAP_IF_EQUAL)
        swap_if_equal(transfer, there.base);
    else if (transfer->element)
        accumulate(transfer, &there);
    else if (transfer->result)
        pc_data_copy(transfer->result, &there, transfer->bytes);
    else
        pc_data_copy(&there, transfer->operand, transfer->bytes);
    return 0;
}
