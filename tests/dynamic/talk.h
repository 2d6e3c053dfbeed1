/* What the tests of connected jobs share. */
#pragma once

#include "check.h"

/* Each process swaps a short, a middling and a long message with each of the other side. */
static inline void talk(MPI_Comm inter, int others)
{
    enum { LONG = 300000 };
    const int lengths[] = {3, 20000, LONG};
    int rank, size, sum, one = 1;
    MPI_Comm_rank(inter, &rank);
    MPI_Comm_remote_size(inter, &size);
    CHECK_EQ(size, others);
    char *out = allocate(LONG), *in = allocate(LONG);
    fill_pattern(out, LONG, (unsigned)rank);
    for (int other = 0; other < size; other++)
        for (int i = 0; i < COUNT_OF(lengths); i++) {
            MPI_Sendrecv(out, lengths[i], MPI_BYTE, other, 0, in, LONG, MPI_BYTE, other, 0, inter,
                         MPI_STATUS_IGNORE);
            CHECK(has_pattern(in, (size_t)lengths[i], (unsigned)other));
        }
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, inter);
    CHECK_EQ(sum, others);
    free(out);
    free(in);
}

static inline void part(MPI_Comm *comm)
{
    CHECK_EQ(MPI_Comm_disconnect(comm), MPI_SUCCESS);
    CHECK(*comm == MPI_COMM_NULL);
}

static inline MPI_Info hint(const char *key, const char *value)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}
