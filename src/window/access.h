/* Put, get and the accumulates.
 *
 * The commonest cases are inline here: runs of bytes, or one number, at a direct target. All else,
 * errors included, goes through the general functions in access.c.
 */
#pragma once

#include "message/request.h"
#include "type/op.h"
#include "window/control.h"

#include <string.h>

/* A buffer in a target's window. */
struct pc_place {
    int rank; /* a member, or PC_PROC_NULL */
    int64_t disp, count;
    struct pc_type *type;
};

/* `request` may be NULL. */
int pc_rput(const struct pc_data *origin, const struct pc_place *place, struct pc_win *win,
            struct pc_request **request);
int pc_rget(const struct pc_data *origin, const struct pc_place *place, struct pc_win *win,
            struct pc_request **request);
int pc_raccumulate(const struct pc_data *origin, const struct pc_place *place, struct pc_op *op,
                   struct pc_win *win, struct pc_request **request);

/* `origin` is not read if the operation is MPI_NO_OP. */
int pc_rget_accumulate(const struct pc_data *origin, const struct pc_data *result,
                       const struct pc_place *place, struct pc_op *op, struct pc_win *win,
                       struct pc_request **request);

int pc_fetch_and_op_slowly(const void *origin, void *result, struct pc_type *type, int rank,
                           int64_t disp, struct pc_op *op, struct pc_win *win);
int pc_compare_and_swap_slowly(const void *origin, const void *compare, void *result,
                               struct pc_type *type, int rank, int64_t disp, struct pc_win *win);

/* The target, if it is direct, the epoch allows access, and the bytes are inside its window. */
PC_INLINE struct pc_target *pc_win_reach(const struct pc_win *win, int rank, int64_t disp,
                                         int64_t bytes, int64_t *offset)
{
    if (pc_unlikely((unsigned)rank >= (unsigned)win->ranks))
        return NULL;
    struct pc_target *target = &win->targets[rank];
    if (pc_unlikely((uint64_t)disp >= target->reach))
        return NULL;
    *offset = disp * target->unit;
    if (pc_unlikely(bytes > target->size - *offset))
        return NULL;
    return target;
}

/* The general functions get a copy, so that the inline paths can keep the place in registers. */
#define PC_PLACE_COPY(place) \
    (&(struct pc_place){(place)->rank, (place)->disp, (place)->count, (place)->type})

/* Where the place is, if it and `local` are the same run of items and can be reached; or NULL. */
PC_INLINE void *pc_win_reach_run(const struct pc_win *win, const struct pc_data *local,
                                 const struct pc_place *place)
{
    if (pc_unlikely(local->type != place->type || local->count != place->count ||
                    !local->type->contiguous || local->type->true_lb != 0))
        return NULL;
    int64_t offset;
    const struct pc_target *target =
        pc_win_reach(win, place->rank, place->disp, pc_data_size(local), &offset);
    return target ? pc_offset(target->base, offset) : NULL;
}

/* One word is copied by one store, so a rank that polls it never sees half. */
PC_INLINE void pc_win_copy(void *to, const void *from, int64_t bytes)
{
    if (pc_likely(bytes == 8))
        memmove(to, from, 8);
    else if (bytes == 4)
        memmove(to, from, 4);
    else if (bytes)
        memmove(to, from, (size_t)bytes);
}

static inline int pc_put(const struct pc_data *origin, const struct pc_place *place,
                         struct pc_win *win)
{
    void *there = pc_win_reach_run(win, origin, place);
    if (pc_unlikely(!there))
        return pc_rput(origin, PC_PLACE_COPY(place), win, NULL);
    win->trail++;
    pc_win_copy(there, origin->base, pc_data_size(origin));
    return 0;
}

static inline int pc_get(const struct pc_data *origin, const struct pc_place *place,
                         struct pc_win *win)
{
    const void *there = pc_win_reach_run(win, origin, place);
    if (pc_unlikely(!there))
        return pc_rget(origin, PC_PLACE_COPY(place), win, NULL);
    win->trail = (uintptr_t)there;
    pc_win_copy(origin->base, there, pc_data_size(origin));
    pc_win_tick(win);
    return 0;
}

/* What pc_try_word does to a number of 4 or 8 bytes. */
struct pc_word_update {
    uint32_t op; /* MPI_SUM, MPI_REPLACE or MPI_NO_OP */
    const void *origin;
    const void *compare; /* unless NULL, the operation happens only if the number equals this */
    void *result;
};

union pc_word {
    uint64_t integer; /* a narrow one is the low half */
    double wide;
    float narrow;
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "pc_word widens by copying");

/* With `bytes` constant, each copy is one move. Returns the old contents. */
PC_INLINE uint64_t pc_update_word(struct pc_guard *guard, void *there, struct pc_word_update update,
                                  bool real, size_t bytes)
{
    union pc_word before = {0}, after = {0};
    if (update.op != PC_NO_OP)
        memcpy(&after, update.origin, bytes);
    pc_guard_take(guard);
    memcpy(&before, there, bytes);
    if (update.op == PC_SUM && !real)
        after.integer += before.integer;
    else if (update.op == PC_SUM && bytes == sizeof(double))
        after.wide += before.wide;
    else if (update.op == PC_SUM)
        after.narrow += before.narrow;
    if (update.op != PC_NO_OP && (!update.compare || memcmp(&before, update.compare, bytes) == 0))
        memcpy(there, &after, bytes);
    pc_guard_drop(guard);
    memcpy(update.result, &before, bytes);
    return before.integer;
}

/* Returns false, having done nothing, unless pc_update_word can do the operation. */
PC_INLINE bool pc_try_word(struct pc_word_update update, const struct pc_type *type, int rank,
                           int64_t disp, struct pc_win *win)
{
    bool real = type->class == PC_CLASS_REAL && !update.compare;
    bool writes = update.origin && (update.op == PC_SUM || update.op == PC_REPLACE);
    int64_t offset = 0;
    if (pc_unlikely((type->class != PC_CLASS_INTEGER && !real) || !update.result ||
                    (!writes && update.op != PC_NO_OP)))
        return false;
    struct pc_target *target = pc_win_reach(win, rank, disp, type->size, &offset);
    if (pc_unlikely(!target))
        return false;
    struct pc_guard *guard = pc_guard_at(target->control, offset);
    void *there = pc_offset(target->base, offset);
    if (pc_likely(type->size == 8))
        win->trail = pc_update_word(guard, there, update, real, 8);
    else if (type->size == 4)
        win->trail = pc_update_word(guard, there, update, real, 4);
    else
        return false;
    pc_win_tick(win);
    return true;
}

static inline int pc_fetch_and_op(const void *origin, void *result, struct pc_type *type, int rank,
                                  int64_t disp, struct pc_op *op, struct pc_win *win)
{
    /* Counters are by far the commonest use. With constants here, most of the tests fold away. */
    if (pc_likely(op->object.handle == PC_SUM && type->class == PC_CLASS_INTEGER &&
                  pc_try_word((struct pc_word_update){PC_SUM, origin, NULL, result}, type, rank,
                              disp, win)))
        return 0;
    return pc_fetch_and_op_slowly(origin, result, type, rank, disp, op, win);
}

static inline int pc_compare_and_swap(const void *origin, const void *compare, void *result,
                                      struct pc_type *type, int rank, int64_t disp,
                                      struct pc_win *win)
{
    struct pc_word_update update = {PC_REPLACE, origin, compare, result};
    if (pc_likely(compare && pc_try_word(update, type, rank, disp, win)))
        return 0;
    return pc_compare_and_swap_slowly(origin, compare, result, type, rank, disp, win);
}

PC_INLINE bool pc_is_one_like(const struct pc_data *data, const struct pc_place *place)
{
    return data->count == 1 && place->count == 1 && data->type == place->type;
}

static inline int pc_accumulate(const struct pc_data *origin, const struct pc_place *place,
                                struct pc_op *op, struct pc_win *win)
{
    uint64_t unused;
    struct pc_word_update update = {op->object.handle, origin->base, NULL, &unused};
    if (pc_is_one_like(origin, place) && update.op != PC_NO_OP &&
        pc_try_word(update, place->type, place->rank, place->disp, win))
        return 0;
    return pc_raccumulate(origin, PC_PLACE_COPY(place), op, win, NULL);
}

static inline int pc_get_accumulate(const struct pc_data *origin, const struct pc_data *result,
                                    const struct pc_place *place, struct pc_op *op,
                                    struct pc_win *win)
{
    bool reads = op->object.handle == PC_NO_OP;
    struct pc_word_update update = {op->object.handle, reads ? NULL : origin->base, NULL,
                                    result->base};
    if (pc_is_one_like(result, place) && (reads || pc_is_one_like(origin, place)) &&
        pc_try_word(update, place->type, place->rank, place->disp, win))
        return 0;
    return pc_rget_accumulate(origin, result, PC_PLACE_COPY(place), op, win, NULL);
}
