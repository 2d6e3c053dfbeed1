#include "collective/call.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "collective/board.h"
#include "collective/collective.h"
#include "message/route.h"

#include <ctype.h>
#include <stdio.h>

/* A board costs about as much to set up as this many calls save. */
enum { CALLS_BEFORE_BOARD = 32 };

/* What a communicator keeps between its collective calls. */
struct series {
    struct pc_attachment attachment;
    uint32_t next_number[PC_TAG_PERSISTENT + 1]; /* for each form */
    struct pc_comm *comm;
    bool has_failed; /* the user has been told of a disagreement */
    struct pc_hosts *hosts;
    struct pc_board *board;
    uint64_t calls_without_board, next_board_try;
};

static void destroy_series(struct pc_attachment *attachment)
{
    struct series *series = PC_CONTAINER(attachment, struct series, attachment);
    if (pc_collectives_review(series->comm))
        pc_report("a communicator is freed after a mistake: %s", pc_failure());
    if (series->board)
        pc_board_close(series->board);
    free(series->hosts);
    free(series);
}

static struct series *series_of(struct pc_comm *comm)
{
    struct pc_attachment **slot = &comm->attached[PC_SLOT_COLLECTIVE];
    if (pc_unlikely(!*slot)) {
        struct series *series = pc_alloc(sizeof *series);
        series->attachment.destroy = destroy_series;
        series->comm = comm;
        series->hosts = pc_hosts_new(comm->local);
        series->next_board_try = CALLS_BEFORE_BOARD;
        *slot = &series->attachment;
    }
    return PC_CONTAINER(*slot, struct series, attachment);
}

/* All ranks count alike, and so ask for a board in the same call; after a refusal, ever less often.
 */
static struct pc_board *board_of(struct series *series, struct pc_comm *comm)
{
    if (pc_unlikely(!series->board && ++series->calls_without_board == series->next_board_try)) {
        series->next_board_try *= 2;
        series->board = pc_board_open(comm);
    }
    return series->board;
}

PC_INLINE struct pc_call next_call(struct series *series, enum pc_call_kind kind, int root,
                                   struct pc_form form)
{
    struct pc_call call = {
        .comm = series->comm, .form = form, .hosts = series->hosts, .root = root};
    uint32_t low = form.persistent ? PC_TAG_PERSISTENT
                   : form.request  ? PC_TAG_NONBLOCKING
                                   : PC_TAG_BLOCKING;
    call.tag = (int)((series->next_number[low]++ * PC_TAG_STEP + low) & INT32_MAX);
    call.stamp = kind | (uint32_t)((root == PC_ROOT ? call.comm->rank : root) + 1)
                            << PC_STAMP_ROOT_SHIFT;
    return call;
}

struct pc_call pc_call_begin(enum pc_call_kind kind, int root, struct pc_comm *comm,
                             struct pc_form form)
{
    struct series *series = series_of(comm);
    struct pc_board *board = NULL;
    if (!form.request && !series->hosts && kind < PC_CALL_NEIGHBOR_ALLGATHER &&
        pc_setting(PC_SETTING_COLLECTIVE_ALGORITHM) == PC_ALGORITHM_AUTO)
        board = board_of(series, comm);
    struct pc_call call = next_call(series, kind, root, form);
    call.board = board;
    return call;
}

struct pc_call pc_call_prelude(enum pc_call_kind kind, struct pc_comm *comm, struct pc_form form,
                               struct pc_request **request)
{
    struct pc_call call = next_call(series_of(comm), kind, PC_NO_ROOT, form);
    call.form = (struct pc_form){request, false};
    return call;
}

bool pc_comm_spans_hosts(struct pc_comm *comm)
{
    const struct pc_hosts *hosts = series_of(comm->whole ? comm->whole : comm)->hosts;
    return hosts && hosts->count > 1;
}

struct call_name {
    char text[64];
};

static struct call_name name_of(uint32_t stamp, int tag)
{
    static const char *const names[PC_STAMP_KIND + 1] = {
        [PC_CALL_BARRIER] = "Barrier",
        [PC_CALL_FINALIZE] = "Finalize",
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
    if (!plain)
        plain = "(unknown)";
    bool persistent = (tag & PC_TAG_FORM) == PC_TAG_PERSISTENT;
    int length;
    if ((tag & PC_TAG_FORM) == PC_TAG_NONBLOCKING)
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
    series_of(call->comm)->has_failed = true;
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

int pc_out_of_order(const struct pc_call *call, int sender)
{
    series_of(call->comm)->has_failed = true;
    return pc_fail(PC_ERR_OTHER,
                   "ranks %d and %d of the communicator have started different numbers of "
                   "collectives before this %s. All ranks must make the same collective calls in "
                   "the same order.",
                   call->comm->rank, sender, name_of(call->stamp, call->tag).text);
}

int pc_collectives_review(struct pc_comm *comm)
{
    struct series *series = series_of(comm);
    struct pc_route anything = {comm, PC_ANY_SOURCE, PC_ANY_TAG, PC_CHANNEL_COLLECTIVE, 0};
    struct pc_status left;
    if (series->has_failed)
        return 0;
    int error = series->board ? pc_board_review(series->board, comm) : 0;
    if (!error && pc_route_peek(&anything, &left))
        error = pc_fail(PC_ERR_OTHER,
                        "rank %d of the communicator called %s, and sent data that rank %d never "
                        "took. All ranks must make the same collective calls in the same order.",
                        left.source, name_of(left.stamp, left.tag).text, comm->rank);
    series->has_failed = error;
    return error;
}
