/* The checked collectives. Each has its buffers watched, and its ranks agree, before it runs. */
#include "check/agreement.h"
#include "check/checked.h"
#include "check/watch.h"

static struct pc_blocks one(const struct pc_data *data)
{
    return data ? pc_blocks_repeating(data) : (struct pc_blocks){0};
}

static struct pc_blocks each(const struct pc_data *data)
{
    return data ? pc_blocks_like(data) : (struct pc_blocks){0};
}

static struct pc_blocks listed(const struct pc_blocks *blocks)
{
    return blocks ? *blocks : (struct pc_blocks){0};
}

static int peer_count(const struct pc_collective *collective, bool written)
{
    const struct pc_neighbors *neighbors = pc_neighbors_in(collective);
    if (!neighbors)
        return collective->comm->target->size;
    return written ? neighbors->source_count : neighbors->destination_count;
}

static bool is_touched(const struct pc_collective *collective, bool written, int index)
{
    const struct pc_neighbors *neighbors = pc_neighbors_in(collective);
    if (neighbors)
        return (written ? neighbors->sources : neighbors->destinations)[index] != PC_PROC_NULL;
    return index != collective->root ||
           pc_side_is_used(written ? &collective->send : &collective->receive);
}

/* A side without lists, as one buffer. */
static struct pc_data whole(const struct pc_collective *collective, const struct pc_blocks *side)
{
    if (!side->type)
        return pc_bytes(NULL, 0);
    int64_t blocks = side->repeated ? 1 : collective->comm->target->size;
    return (struct pc_data){side->base, side->count * blocks, side->type};
}

static void watch_side(struct pc_watch *watch, const struct pc_collective *collective, bool written)
{
    const struct pc_blocks *side = written ? &collective->receive : &collective->send;
    int peers = peer_count(collective, written);
    if (!pc_side_is_used(side))
        return;
    if (!side->counts.items && !pc_neighbors_in(collective)) {
        pc_watch_buffer(watch, whole(collective, side), written);
        return;
    }
    for (int i = 0; i < peers; i++) {
        if (!is_touched(collective, written, i))
            continue;
        pc_watch_buffer(watch, pc_block(side, i), written);
        if (side->repeated)
            return;
    }
}

/* Two runs that lie apart need no watch in a blocking call. */
static bool check_unwatched(const struct pc_user_call *call, const struct pc_collective *collective)
{
    struct pc_data send = whole(collective, &collective->send);
    struct pc_data receive = whole(collective, &collective->receive);
    uintptr_t distance = (uintptr_t)pc_data_start(&receive) - (uintptr_t)pc_data_start(&send);
    if (!pc_data_is_run(&send) || !pc_data_is_run(&receive) ||
        distance < (uintptr_t)pc_data_size(&send) || -distance < (uintptr_t)pc_data_size(&receive))
        return false;
    pc_check_buffer(call, &send, false);
    pc_check_buffer(call, &receive, true);
    return true;
}

/* Returns NULL if the buffers need no watch. */
static struct pc_watch *watch_buffers(const struct pc_user_call *call,
                                      const struct pc_collective *collective)
{
    bool has_lists = collective->send.counts.items || collective->receive.counts.items ||
                     pc_neighbors_in(collective);
    if (!has_lists && !collective->form.request && check_unwatched(call, collective))
        return NULL;
    struct pc_watch *watch =
        pc_watch_new(has_lists ? peer_count(collective, false) + peer_count(collective, true) : 2);
    watch_side(watch, collective, false);
    watch_side(watch, collective, true);
    if (!collective->form.persistent)
        pc_watch_begin(watch);
    return watch;
}

/* For a call whose blocks go from a send buffer to a receive buffer. */
static struct pc_watch *check_move(struct pc_collective collective)
{
    struct pc_user_call call = pc_current_call();
    struct pc_watch *watch = watch_buffers(&call, &collective);
    enum pc_call_kind kind = collective.kind;
    if (!pc_side_is_used(&collective.send) && collective.root == PC_NO_ROOT &&
        !pc_neighbors_in(&collective)) {
        struct pc_data own = pc_block(&collective.receive, collective.comm->rank);
        bool gathers = kind == PC_CALL_ALLGATHER || kind == PC_CALL_ALLGATHERV;
        collective.send = gathers ? one(&own) : collective.receive;
    }
    pc_agree(&call, &collective);
    return watch;
}

/* For a call in which all ranks describe the same data, whether they send or receive it. */
static struct pc_watch *check_shared(struct pc_collective collective)
{
    struct pc_user_call call = pc_current_call();
    struct pc_watch *watch = watch_buffers(&call, &collective);
    if (pc_side_is_used(&collective.send))
        collective.receive = collective.send;
    else
        collective.send = collective.receive;
    pc_agree(&call, &collective);
    return watch;
}

static int end(struct pc_watch *watch, struct pc_form form, int error)
{
    if (watch)
        pc_watch_attach(watch, !error && form.request ? *form.request : NULL);
    return error;
}

static struct pc_collective rooted(enum pc_call_kind kind, struct pc_blocks send,
                                   struct pc_blocks receive, int root, struct pc_comm *comm,
                                   struct pc_form form)
{
    return (struct pc_collective){
        .kind = kind, .comm = comm, .form = form, .root = root, .send = send, .receive = receive};
}

static struct pc_collective rootless(enum pc_call_kind kind, struct pc_blocks send,
                                     struct pc_blocks receive, struct pc_comm *comm,
                                     struct pc_form form)
{
    return rooted(kind, send, receive, PC_NO_ROOT, comm, form);
}

PC_INLINE struct pc_collective reduction(enum pc_call_kind kind, const struct pc_data *send,
                                         const struct pc_data *receive, struct pc_op *op,
                                         struct pc_comm *comm, struct pc_form form)
{
    struct pc_collective collective = rootless(kind, one(send), one(receive), comm, form);
    collective.op = op;
    return collective;
}

int pc_checked_barrier(struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch =
        check_shared(rootless(PC_CALL_BARRIER, one(NULL), one(NULL), comm, form));
    return end(watch, form, pc_barrier(comm, form));
}

int pc_checked_bcast(const struct pc_data *data, int root, struct pc_comm *comm,
                     struct pc_form form)
{
    bool sends = root == (pc_comm_is_inter(comm) ? PC_ROOT : comm->rank);
    struct pc_watch *watch = check_shared(rooted(PC_CALL_BCAST, one(sends ? data : NULL),
                                                 one(sends ? NULL : data), root, comm, form));
    return end(watch, form, pc_bcast(data, root, comm, form));
}

int pc_checked_gather(const struct pc_data *send, const struct pc_data *receive, int root,
                      struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch =
        check_move(rooted(PC_CALL_GATHER, one(send), each(receive), root, comm, form));
    return end(watch, form, pc_gather(send, receive, root, comm, form));
}

int pc_checked_gatherv(const struct pc_data *send, const struct pc_blocks *receive, int root,
                       struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch =
        check_move(rooted(PC_CALL_GATHERV, one(send), listed(receive), root, comm, form));
    return end(watch, form, pc_gatherv(send, receive, root, comm, form));
}

int pc_checked_scatter(const struct pc_data *send, const struct pc_data *receive, int root,
                       struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch =
        check_move(rooted(PC_CALL_SCATTER, each(send), one(receive), root, comm, form));
    return end(watch, form, pc_scatter(send, receive, root, comm, form));
}

int pc_checked_scatterv(const struct pc_blocks *send, const struct pc_data *receive, int root,
                        struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch =
        check_move(rooted(PC_CALL_SCATTERV, listed(send), one(receive), root, comm, form));
    return end(watch, form, pc_scatterv(send, receive, root, comm, form));
}

int pc_checked_allgather(const struct pc_data *send, const struct pc_data *receive,
                         struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch =
        check_move(rootless(PC_CALL_ALLGATHER, one(send), each(receive), comm, form));
    return end(watch, form, pc_allgather(send, receive, comm, form));
}

int pc_checked_allgatherv(const struct pc_data *send, const struct pc_blocks *receive,
                          struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch =
        check_move(rootless(PC_CALL_ALLGATHERV, one(send), listed(receive), comm, form));
    return end(watch, form, pc_allgatherv(send, receive, comm, form));
}

int pc_checked_alltoall(const struct pc_data *send, const struct pc_data *receive,
                        struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch =
        check_move(rootless(PC_CALL_ALLTOALL, each(send), each(receive), comm, form));
    return end(watch, form, pc_alltoall(send, receive, comm, form));
}

int pc_checked_alltoallv(const struct pc_blocks *send, const struct pc_blocks *receive,
                         struct pc_comm *comm, struct pc_form form)
{
    enum pc_call_kind kind = receive->types ? PC_CALL_ALLTOALLW : PC_CALL_ALLTOALLV;
    struct pc_watch *watch = check_move(rootless(kind, listed(send), listed(receive), comm, form));
    return end(watch, form, pc_alltoallv(send, receive, comm, form));
}

int pc_checked_neighbor_allgather(const struct pc_data *send, const struct pc_data *receive,
                                  struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch =
        check_move(rootless(PC_CALL_NEIGHBOR_ALLGATHER, one(send), each(receive), comm, form));
    return end(watch, form, pc_neighbor_allgather(send, receive, comm, form));
}

int pc_checked_neighbor_allgatherv(const struct pc_data *send, const struct pc_blocks *receive,
                                   struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch =
        check_move(rootless(PC_CALL_NEIGHBOR_ALLGATHERV, one(send), listed(receive), comm, form));
    return end(watch, form, pc_neighbor_allgatherv(send, receive, comm, form));
}

int pc_checked_neighbor_alltoall(const struct pc_data *send, const struct pc_data *receive,
                                 struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch =
        check_move(rootless(PC_CALL_NEIGHBOR_ALLTOALL, each(send), each(receive), comm, form));
    return end(watch, form, pc_neighbor_alltoall(send, receive, comm, form));
}

int pc_checked_neighbor_alltoallv(const struct pc_blocks *send, const struct pc_blocks *receive,
                                  struct pc_comm *comm, struct pc_form form)
{
    enum pc_call_kind kind =
        receive->types ? PC_CALL_NEIGHBOR_ALLTOALLW : PC_CALL_NEIGHBOR_ALLTOALLV;
    struct pc_watch *watch = check_move(rootless(kind, listed(send), listed(receive), comm, form));
    return end(watch, form, pc_neighbor_alltoallv(send, receive, comm, form));
}

int pc_checked_reduce(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op,
                      int root, struct pc_comm *comm, struct pc_form form)
{
    struct pc_collective collective = reduction(PC_CALL_REDUCE, send, receive, op, comm, form);
    collective.root = root;
    struct pc_watch *watch = check_shared(collective);
    return end(watch, form, pc_reduce(send, receive, op, root, comm, form));
}

int pc_checked_allreduce(const struct pc_data *send, const struct pc_data *receive,
                         struct pc_op *op, struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch =
        check_shared(reduction(PC_CALL_ALLREDUCE, send, receive, op, comm, form));
    return end(watch, form, pc_allreduce(send, receive, op, comm, form));
}

int pc_checked_scan(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op,
                    struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch = check_shared(reduction(PC_CALL_SCAN, send, receive, op, comm, form));
    return end(watch, form, pc_scan(send, receive, op, comm, form));
}

int pc_checked_exscan(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op,
                      struct pc_comm *comm, struct pc_form form)
{
    struct pc_watch *watch = check_shared(reduction(PC_CALL_EXSCAN, send, receive, op, comm, form));
    return end(watch, form, pc_exscan(send, receive, op, comm, form));
}

int pc_checked_reduce_scatter_block(const struct pc_data *send, const struct pc_data *receive,
                                    struct pc_op *op, struct pc_comm *comm, struct pc_form form)
{
    struct pc_data all = pc_items(send ? send : receive, 0, receive->count * comm->local->size);
    struct pc_watch *watch = check_shared(reduction(
        PC_CALL_REDUCE_SCATTER_BLOCK, send ? &all : NULL, send ? receive : &all, op, comm, form));
    return end(watch, form, pc_reduce_scatter_block(send, receive, op, comm, form));
}

int pc_checked_reduce_scatter(const struct pc_blocks *send, const struct pc_blocks *receive,
                              struct pc_op *op, struct pc_comm *comm, struct pc_form form)
{
    struct pc_data all = {(send ? send : receive)->base, 0, receive->type};
    struct pc_data share = {receive->base, pc_number(receive->counts, comm->rank), receive->type};
    uint64_t counts = 0;
    for (int i = 0; i < comm->local->size; i++) {
        all.count += pc_number(receive->counts, i);
        counts = counts * 0x9e3779b97f4a7c15 + (uint64_t)(all.count * all.type->size);
    }
    struct pc_collective collective =
        reduction(PC_CALL_REDUCE_SCATTER, send ? &all : NULL, send ? &share : &all, op, comm, form);
    collective.counts = pc_comm_is_inter(comm) ? 0 : counts;
    struct pc_watch *watch = check_shared(collective);
    return end(watch, form, pc_reduce_scatter(send, receive, op, comm, form));
}
