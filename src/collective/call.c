#include "collective/call.h"

#include "base/error.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdio.h>

/* What a communicator keeps between its collective calls. */
struct series {
    struct pc_attachment attachment;
    uint32_t next_tag[2]; /* for other calls, and for persistent ones */
};

static void destroy_series(struct pc_attachment *attachment)
{
    free(attachment);
}

static struct series *series_of(struct pc_comm *comm)
{
    struct pc_attachment **slot = &comm->attached[PC_SLOT_COLLECTIVE];
    if (pc_unlikely(!*slot)) {
        struct series *series = pc_alloc(sizeof *series);
        series->attachment.destroy = destroy_series;
        series->next_tag[true] = PC_TAG_PERSISTENT;
        *slot = &series->attachment;
    }
    return PC_CONTAINER(*slot, struct series, attachment);
}

struct pc_call pc_call_begin(enum pc_call_kind kind, int root, struct pc_comm *comm,
                             struct pc_form form)
{
    struct series *series = series_of(comm);
    uint32_t tag = series->next_tag[form.persistent];
    series->next_tag[form.persistent] += PC_TAG_STEP;
    uint32_t stamp = kind | (form.request ? PC_STAMP_REQUEST : 0) |
                     (uint32_t)((root == PC_ROOT ? comm->rank : root) + 1) << PC_STAMP_ROOT_SHIFT;
    return (struct pc_call){comm, form, root, (int)(tag & INT32_MAX), stamp};
}

struct call_name {
    char text[64];
};

static struct call_name name_of(uint32_t stamp, int tag)
{
    static const char *const names[PC_STAMP_KIND + 1] = {
        [PC_CALL_BARRIER] = "Barrier",
        [PC_CALL_BCAST] = "Bcast",
        [PC_CALL_GATHER] = "Gather",
        [PC_CALL_GATHERV] = "Gatherv",
        [PC_CALL_SCATTER] = "Scatter",
        [PC_CALL_SCATTERV] = "Scatterv",
        [PC_CALL_ALLGATHER] = "Allgather",
        [PC_CALL_ALLGATHERV] = "Allgatherv",
        [PC_CALL_ALLTOALL] = "Alltoall",
        [PC_CALL_ALLTOALLV] = "Alltoallv",
        [PC_CALL_ALLTOALLW] = "Alltoallw",
        [PC_CALL_REDUCE] = "Reduce",
        [PC_CALL_ALLREDUCE] = "Allreduce",
        [PC_CALL_REDUCE_SCATTER] = "Reduce_scatter",
        [PC_CALL_REDUCE_SCATTER_BLOCK] = "Reduce_scatter_block",
        [PC_CALL_SCAN] = "Scan",
        [PC_CALL_EXSCAN] = "Exscan",
        [PC_CALL_NEIGHBOR_ALLGATHER] = "Neighbor_allgather",
        [PC_CALL_NEIGHBOR_ALLGATHERV] = "Neighbor_allgatherv",
        [PC_CALL_NEIGHBOR_ALLTOALL] = "Neighbor_alltoall",
        [PC_CALL_NEIGHBOR_ALLTOALLV] = "Neighbor_alltoallv",
        [PC_CALL_NEIGHBOR_ALLTOALLW] = "Neighbor_alltoallw",
    };
    struct call_name name;
    const char *plain = names[stamp & PC_STAMP_KIND];
    bool persistent = tag & PC_TAG_PERSISTENT;
    int length;
    if (stamp & PC_STAMP_REQUEST && !persistent)
        length = snprintf(name.text, sizeof name.text, "MPI_I%c%s", tolower(*plain), plain + 1);
    else
        length =
            snprintf(name.text, sizeof name.text, "MPI_%s%s", plain, persistent ? "_init" : "");
    int root = (int)(stamp >> PC_STAMP_ROOT_SHIFT) - 1;
    if (root != PC_NO_ROOT)
        snprintf(name.text + length, sizeof name.text - (size_t)length, " with root %d", root);
    return name;
}

int pc_disagreement(const struct pc_call *call, const struct pc_arrival *arrival)
{
    struct call_name mine = name_of(call->stamp, call->tag);
    struct call_name theirs = name_of(arrival->stamp, call->tag);
    uint32_t difference = call->stamp ^ arrival->stamp;
    int rank = call->comm->rank, sender = arrival->sender;
    long long bytes = arrival->bytes, expected = arrival->expected_bytes;
    if (difference & PC_STAMP_KIND || difference >> PC_STAMP_ROOT_SHIFT)
        return pc_fail(difference & PC_STAMP_KIND ? PC_ERR_OTHER : PC_ERR_ROOT,
                       "rank %d of the communicator called %s, but rank %d called %s. All ranks "
                       "must make the same collective calls in the same order.",
                       rank, mine.text, sender, theirs.text);
    if (bytes == expected)
        return pc_fail(PC_ERR_OTHER,
                       "rank %d of the communicator needs data from rank %d, where %s has failed.",
                       rank, sender, theirs.text);
    char amount[32] = "more";
    if (bytes >= 0)
        snprintf(amount, sizeof amount, "%lld", bytes);
    return pc_fail(bytes < 0 || bytes > expected ? PC_ERR_TRUNCATE : PC_ERR_COUNT,
                   "rank %d of the communicator expects %lld bytes in %s, but rank %d has %s in "
                   "%s. The ranks' counts and datatypes must describe the same amount of data.",
                   rank, expected, mine.text, sender, amount, theirs.text);
}
