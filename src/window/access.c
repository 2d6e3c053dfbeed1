#include "window/access.h"

#include "base/error.h"
#include "window/transfer.h"

#include <stdio.h>

static int check_epoch(struct pc_win *win, struct pc_target *target)
{
    if (target->open)
        return 0;
    if (win->epoch == PC_EPOCH_MAYBE_FENCE || win->epoch == PC_EPOCH_FENCE) {
        win->epoch = PC_EPOCH_FENCE;
        pc_target_open(win, target);
        return 0;
    }
    char wanted[100];
    snprintf(wanted, sizeof wanted, "Access to rank %d needs a fence, a lock or MPI_Win_start.",
             target->rank);
    return pc_win_wrong_epoch(win, wanted);
}

/* A dynamic window's memory is checked later, by its owner. */
static int locate(const struct pc_win *win, const struct pc_place *place,
                  struct pc_transfer *transfer)
{
    const struct pc_target *target = transfer->target;
    struct pc_run *span = &transfer->span;
    int64_t end;
    if (!pc_data_span(&transfer->layout, span) ||
        __builtin_mul_overflow(place->disp, target->unit, &transfer->offset) ||
        __builtin_add_overflow(span->offset, transfer->offset, &span->offset) ||
        __builtin_add_overflow(span->offset, span->length, &end))
        return pc_fail(PC_ERR_RMA_RANGE, "target_disp is %lld, and the access overflows 64 bits.",
                       (long long)place->disp);
    if (pc_win_is_dynamic(win) || (span->offset >= 0 && end <= target->size))
        return 0;
    return pc_fail(PC_ERR_RMA_RANGE,
                   "target_disp is %lld, so the access covers bytes %lld to %lld of rank %d's "
                   "window, which has %lld.",
                   (long long)place->disp, (long long)span->offset, (long long)end - 1,
                   target->rank, (long long)target->size);
}

static struct pc_request *new_request(struct pc_win *win, struct pc_request **request)
{
    return request ? *request = pc_request_new(&win->entity) : NULL;
}

/* For an operation that needed no packets. */
static int done(struct pc_win *win, struct pc_request **request)
{
    struct pc_request *made = new_request(win, request);
    if (made)
        pc_request_complete(made);
    return 0;
}

static int run(struct pc_win *win, const struct pc_place *place, struct pc_transfer *transfer,
               struct pc_request **request)
{
    transfer->target = &win->targets[place->rank];
    transfer->layout = (struct pc_data){NULL, place->count, place->type};
    int error = check_epoch(win, transfer->target);
    if (error || transfer->bytes == 0)
        return error ? error : done(win, request);
    if ((error = locate(win, place, transfer)))
        return error;
    if (!transfer->target->direct)
        pc_transfer_by_packets(win, transfer, new_request(win, request));
    else if (!(error = pc_transfer_directly(win, transfer)))
        done(win, request);
    win->trail = transfer->result ? (uintptr_t)transfer->offset : win->trail + 1;
    /* A tick would send a bundle early, and no rank can poll a remote target without a flush. */
    if (transfer->result && !error && (transfer->target->direct || !transfer->target->remote))
        pc_win_tick(win);
    return error;
}

static int64_t size_of(const struct pc_place *place)
{
    return place->count * place->type->size;
}

static int check_fit(const char *from, int64_t bytes, const char *to, int64_t room)
{
    if (bytes <= room)
        return 0;
    return pc_fail(PC_ERR_TRUNCATE, "the %s buffer has %lld bytes, and the %s buffer only %lld.",
                   from, (long long)bytes, to, (long long)room);
}

int pc_rput(const struct pc_data *origin, const struct pc_place *place, struct pc_win *win,
            struct pc_request **request)
{
    if (place->rank == PC_PROC_NULL)
        return done(win, request);
    int64_t bytes = pc_data_size(origin);
    struct pc_transfer put = {
        .operand = origin, .bytes = bytes, .operand_bytes = bytes, .op = PC_REPLACE};
    int error = check_fit("origin", bytes, "target", size_of(place));
    return error ? error : run(win, place, &put, request);
}

int pc_rget(const struct pc_data *origin, const struct pc_place *place, struct pc_win *win,
            struct pc_request **request)
{
    if (place->rank == PC_PROC_NULL)
        return done(win, request);
    struct pc_transfer get = {.result = origin, .bytes = size_of(place), .op = PC_NO_OP};
    int error = check_fit("target", get.bytes, "origin", pc_data_size(origin));
    return error ? error : run(win, place, &get, request);
}

/* Two names for one kind of number, such as MPI_LONG and MPI_INT64_T, count as the same. */
static int check_element(const char *name, const struct pc_data *data,
                         const struct pc_type *element)
{
    const struct pc_type *own = pc_type_basic(data->type);
    if (own == element || pc_data_size(data) == 0 ||
        (own && own->class == element->class && own->class != PC_CLASS_PAIR &&
         own->scalar == element->scalar && own->size == element->size))
        return 0;
    return pc_fail(PC_ERR_TYPE, "%s is made of %s, and target_datatype of %s.", name,
                   own ? pc_type_label(own) : "several types", pc_type_label(element));
}

/* Either buffer may be NULL. */
static int accumulate(const struct pc_data *origin, const struct pc_data *result,
                      const struct pc_place *place, struct pc_op *op, struct pc_win *win,
                      struct pc_request **request)
{
    if (place->rank == PC_PROC_NULL)
        return done(win, request);
    struct pc_transfer transfer = {
        .operand = origin,
        .result = result,
        .operand_bytes = origin ? pc_data_size(origin) : 0,
        .op = op->object.handle,
        .element = pc_type_basic(place->type),
    };
    transfer.bytes = result ? size_of(place) : transfer.operand_bytes;
    int error = pc_op_check_accumulate(op, place->type);
    if (!error && origin)
        error = check_fit("origin", transfer.operand_bytes, "target", size_of(place));
    if (!error && result)
        error = check_fit("target", transfer.bytes, "result", pc_data_size(result));
    if (!error && origin && transfer.element)
        error = check_element("origin_datatype", origin, transfer.element);
    if (!error && result && transfer.element && transfer.bytes)
        error = check_element("result_datatype", result, transfer.element);
    return error ? error : run(win, place, &transfer, request);
}

int pc_raccumulate(const struct pc_data *origin, const struct pc_place *place, struct pc_op *op,
                   struct pc_win *win, struct pc_request **request)
{
    if (op->object.handle == PC_NO_OP)
        return pc_fail(PC_ERR_OP, "op is MPI_NO_OP, which only the calls that fetch accept.");
    return accumulate(origin, NULL, place, op, win, request);
}

int pc_rget_accumulate(const struct pc_data *origin, const struct pc_data *result,
                       const struct pc_place *place, struct pc_op *op, struct pc_win *win,
                       struct pc_request **request)
{
    return accumulate(op->object.handle == PC_NO_OP ? NULL : origin, result, place, op, win,
                      request);
}

static int check_address(const char *name, const void *address)
{
    return address ? 0 : pc_fail(PC_ERR_BUFFER, "%s is NULL.", name);
}

int pc_fetch_and_op_slowly(const void *origin, void *result, struct pc_type *type, int rank,
                           int64_t disp, struct pc_op *op, struct pc_win *win)
{
    struct pc_word_update update = {op->object.handle, origin, NULL, result};
    if (pc_try_word(update, type, rank, disp, win))
        return 0;
    if (!type->permanent)
        return pc_fail(PC_ERR_TYPE, "datatype is derived, and must be predefined.");
    if (rank == PC_PROC_NULL)
        return 0;
    int error = check_address("result_addr", result);
    if (error || (op->object.handle != PC_NO_OP && (error = check_address("origin_addr", origin))))
        return error;
    return pc_rget_accumulate(&(struct pc_data){(void *)origin, 1, type},
                              &(struct pc_data){result, 1, type},
                              &(struct pc_place){rank, disp, 1, type}, op, win, NULL);
}

static int check_comparable(const struct pc_type *type)
{
    const struct pc_type *element = type->permanent ? pc_type_basic(type) : NULL;
    if (element && (element->class == PC_CLASS_INTEGER || element->class == PC_CLASS_LOGICAL ||
                    element->class == PC_CLASS_BYTE))
        return 0;
    return pc_fail(PC_ERR_TYPE, "datatype is %s, and must be an integer, a logical or MPI_BYTE.",
                   pc_type_label(type));
}

int pc_compare_and_swap_slowly(const void *origin, const void *compare, void *result,
                               struct pc_type *type, int rank, int64_t disp, struct pc_win *win)
{
    int error = check_comparable(type);
    if (error || rank == PC_PROC_NULL || (error = check_address("origin_addr", origin)) ||
        (error = check_address("compare_addr", compare)) ||
        (error = check_address("result_addr", result)))
        return error;
    char both[2 * sizeof(__int128)];
    pc_win_copy(both, origin, type->size);
    pc_win_copy(both + type->size, compare, type->size);
    struct pc_transfer swap = {
        .operand = &(struct pc_data){both, 2, type},
        .result = &(struct pc_data){result, 1, type},
        .bytes = type->size,
        .operand_bytes = type->size,
        .op = PC_SWAP_IF_EQUAL,
        .element = pc_type_basic(type),
    };
    return run(win, &(struct pc_place){rank, disp, 1, type}, &swap, NULL);
}
