/* Converts the arguments of one-sided communication. */
#pragma once

#include "abi/entry.h"
#include "window/access.h"

static inline int in_member(const char *name, int rank, const struct pc_win *win, int *converted)
{
    *converted = rank;
    if (pc_likely((unsigned)rank < (unsigned)win->ranks))
        return 0;
    *converted = PC_PROC_NULL;
    if (rank == MPI_PROC_NULL)
        return 0;
    return pc_fail(PC_ERR_RANK, "%s is %d, and the window's ranks are 0 to %d.", name, rank,
                   win->ranks - 1);
}

/* `like` is a local buffer that has been checked, if it has the same count and type. */
static inline int in_target(const struct pc_win *win, int rank, int64_t disp, int64_t count,
                            MPI_Datatype type, const struct pc_data *like, struct pc_place *place)
{
    int64_t bytes;
    place->disp = disp;
    place->count = count;
    int error = in_member("target_rank", rank, win, &place->rank);
    if (pc_likely(like)) {
        place->type = like->type;
        return error;
    }
    if (error || (error = in_not_negative("target_count", count, PC_ERR_COUNT)) ||
        (error = in_committed("target_datatype", type, &place->type)))
        return error;
    if (__builtin_mul_overflow(count, place->type->size, &bytes))
        return pc_fail(PC_ERR_COUNT,
                       "target_count is %lld, and so many items overflow a 64-bit size.",
                       (long long)count);
    return 0;
}
