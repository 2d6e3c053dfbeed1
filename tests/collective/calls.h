/* Every collective, called in any form and width from one description of its arguments. */
#pragma once

#include "check.h"

enum kind {
    BARRIER,
    BCAST,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER_BLOCK,
    REDUCE_SCATTER,
    SCAN,
    EXSCAN,
    NEIGHBOR_ALLGATHER,
    NEIGHBOR_ALLGATHERV,
    NEIGHBOR_ALLTOALL,
    NEIGHBOR_ALLTOALLV,
    NEIGHBOR_ALLTOALLW,
    KINDS
};

enum form { BLOCKING, NONBLOCKING, PERSISTENT, FORMS };

/* The arguments for one buffer. Each call takes those that it needs. */
struct side {
    void *base;
    int count;
    MPI_Datatype type;
    int *counts, *places;
    MPI_Count *wide_counts;
    MPI_Aint *wide_places;
    MPI_Datatype *types;
};

struct call {
    enum kind kind;
    enum form form;
    bool wide;
    struct side send, receive;
    MPI_Op op;
    int root;
    MPI_Comm comm;
    MPI_Request request;
};

#define ONE(side) c->side.base, c->side.count, c->side.type
#define LIST(side) c->side.base, c->side.counts, c->side.places, c->side.type
#define WIDE_LIST(side) c->side.base, c->side.wide_counts, c->side.wide_places, c->side.type
#define TYPED(side, counts, places) c->side.base, c->side.counts, c->side.places, c->side.types
#define SUM(count) c->send.base, c->receive.base, c->receive.count, c->receive.type, c->op

#define IN_FORM(blocking, nonblocking, persistent, ...)               \
    (c->form == BLOCKING      ? blocking(__VA_ARGS__)                 \
     : c->form == NONBLOCKING ? nonblocking(__VA_ARGS__, &c->request) \
                              : persistent(__VA_ARGS__, MPI_INFO_NULL, &c->request))

static inline int call_narrow(struct call *c)
{
    switch (c->kind) {
    case BARRIER:
        return IN_FORM(MPI_Barrier, MPI_Ibarrier, MPI_Barrier_init, c->comm);
    case BCAST:
        return IN_FORM(MPI_Bcast, MPI_Ibcast, MPI_Bcast_init, ONE(receive), c->root, c->comm);
    case GATHER:
        return IN_FORM(MPI_Gather, MPI_Igather, MPI_Gather_init, ONE(send), ONE(receive), c->root,
                       c->comm);
    case GATHERV:
        return IN_FORM(MPI_Gatherv, MPI_Igatherv, MPI_Gatherv_init, ONE(send), LIST(receive),
                       c->root, c->comm);
    case SCATTER:
        return IN_FORM(MPI_Scatter, MPI_Iscatter, MPI_Scatter_init, ONE(send), ONE(receive),
                       c->root, c->comm);
    case SCATTERV:
        return IN_FORM(MPI_Scatterv, MPI_Iscatterv, MPI_Scatterv_init, LIST(send), ONE(receive),
                       c->root, c->comm);
    case ALLGATHER:
        return IN_FORM(MPI_Allgather, MPI_Iallgather, MPI_Allgather_init, ONE(send), ONE(receive),
                       c->comm);
    case ALLGATHERV:
        return IN_FORM(MPI_Allgatherv, MPI_Iallgatherv, MPI_Allgatherv_init, ONE(send),
                       LIST(receive), c->comm);
    case ALLTOALL:
        return IN_FORM(MPI_Alltoall, MPI_Ialltoall, MPI_Alltoall_init, ONE(send), ONE(receive),
                       c->comm);
    case ALLTOALLV:
        return IN_FORM(MPI_Alltoallv, MPI_Ialltoallv, MPI_Alltoallv_init, LIST(send), LIST(receive),
                       c->comm);
    case ALLTOALLW:
        return IN_FORM(MPI_Alltoallw, MPI_Ialltoallw, MPI_Alltoallw_init,
                       TYPED(send, counts, places), TYPED(receive, counts, places), c->comm);
    case REDUCE:
        return IN_FORM(MPI_Reduce, MPI_Ireduce, MPI_Reduce_init, SUM(count), c->root, c->comm);
    case ALLREDUCE:
        return IN_FORM(MPI_Allreduce, MPI_Iallreduce, MPI_Allreduce_init, SUM(count), c->comm);
    case REDUCE_SCATTER_BLOCK:
        return IN_FORM(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block,
                       MPI_Reduce_scatter_block_init, SUM(count), c->comm);
    case REDUCE_SCATTER:
        return IN_FORM(MPI_Reduce_scatter, MPI_Ireduce_scatter, MPI_Reduce_scatter_init,
                       SUM(counts), c->comm);
    case SCAN:
        return IN_FORM(MPI_Scan, MPI_Iscan, MPI_Scan_init, SUM(count), c->comm);
    case EXSCAN:
        return IN_FORM(MPI_Exscan, MPI_Iexscan, MPI_Exscan_init, SUM(count), c->comm);
    case NEIGHBOR_ALLGATHER:
        return IN_FORM(MPI_Neighbor_allgather, MPI_Ineighbor_allgather, MPI_Neighbor_allgather_init,
                       ONE(send), ONE(receive), c->comm);
    case NEIGHBOR_ALLGATHERV:
        return IN_FORM(MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv,
                       MPI_Neighbor_allgatherv_init, ONE(send), LIST(receive), c->comm);
    case NEIGHBOR_ALLTOALL:
        return IN_FORM(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, MPI_Neighbor_alltoall_init,
                       ONE(send), ONE(receive), c->comm);
    case NEIGHBOR_ALLTOALLV:
        return IN_FORM(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, MPI_Neighbor_alltoallv_init,
                       LIST(send), LIST(receive), c->comm);
    case NEIGHBOR_ALLTOALLW:
        return IN_FORM(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, MPI_Neighbor_alltoallw_init,
                       TYPED(send, counts, wide_places), TYPED(receive, counts, wide_places),
                       c->comm);
    default:
        FAIL("there is no kind %d", c->kind);
    }
}

static inline int call_wide(struct call *c)
{
    switch (c->kind) {
    case BCAST:
        return IN_FORM(MPI_Bcast_c, MPI_Ibcast_c, MPI_Bcast_init_c, ONE(receive), c->root, c->comm);
    case GATHER:
        return IN_FORM(MPI_Gather_c, MPI_Igather_c, MPI_Gather_init_c, ONE(send), ONE(receive),
                       c->root, c->comm);
    case GATHERV:
        return IN_FORM(MPI_Gatherv_c, MPI_Igatherv_c, MPI_Gatherv_init_c, ONE(send),
                       WIDE_LIST(receive), c->root, c->comm);
    case SCATTER:
        return IN_FORM(MPI_Scatter_c, MPI_Iscatter_c, MPI_Scatter_init_c, ONE(send), ONE(receive),
                       c->root, c->comm);
    case SCATTERV:
        return IN_FORM(MPI_Scatterv_c, MPI_Iscatterv_c, MPI_Scatterv_init_c, WIDE_LIST(send),
                       ONE(receive), c->root, c->comm);
    case ALLGATHER:
        return IN_FORM(MPI_Allgather_c, MPI_Iallgather_c, MPI_Allgather_init_c, ONE(send),
                       ONE(receive), c->comm);
    case ALLGATHERV:
        return IN_FORM(MPI_Allgatherv_c, MPI_Iallgatherv_c, MPI_Allgatherv_init_c, ONE(send),
                       WIDE_LIST(receive), c->comm);
    case ALLTOALL:
        return IN_FORM(MPI_Alltoall_c, MPI_Ialltoall_c, MPI_Alltoall_init_c, ONE(send),
                       ONE(receive), c->comm);
    case ALLTOALLV:
        return IN_FORM(MPI_Alltoallv_c, MPI_Ialltoallv_c, MPI_Alltoallv_init_c, WIDE_LIST(send),
                       WIDE_LIST(receive), c->comm);
    case ALLTOALLW:
        return IN_FORM(MPI_Alltoallw_c, MPI_Ialltoallw_c, MPI_Alltoallw_init_c,
                       TYPED(send, wide_counts, wide_places),
                       TYPED(receive, wide_counts, wide_places), c->comm);
    case REDUCE:
        return IN_FORM(MPI_Reduce_c, MPI_Ireduce_c, MPI_Reduce_init_c, SUM(count), c->root,
                       c->comm);
    case ALLREDUCE:
        return IN_FORM(MPI_Allreduce_c, MPI_Iallreduce_c, MPI_Allreduce_init_c, SUM(count),
                       c->comm);
    case REDUCE_SCATTER_BLOCK:
        return IN_FORM(MPI_Reduce_scatter_block_c, MPI_Ireduce_scatter_block_c,
                       MPI_Reduce_scatter_block_init_c, SUM(count), c->comm);
    case REDUCE_SCATTER:
        return IN_FORM(MPI_Reduce_scatter_c, MPI_Ireduce_scatter_c, MPI_Reduce_scatter_init_c,
                       SUM(wide_counts), c->comm);
    case SCAN:
        return IN_FORM(MPI_Scan_c, MPI_Iscan_c, MPI_Scan_init_c, SUM(count), c->comm);
    case EXSCAN:
        return IN_FORM(MPI_Exscan_c, MPI_Iexscan_c, MPI_Exscan_init_c, SUM(count), c->comm);
    case NEIGHBOR_ALLGATHER:
        return IN_FORM(MPI_Neighbor_allgather_c, MPI_Ineighbor_allgather_c,
                       MPI_Neighbor_allgather_init_c, ONE(send), ONE(receive), c->comm);
    case NEIGHBOR_ALLGATHERV:
        return IN_FORM(MPI_Neighbor_allgatherv_c, MPI_Ineighbor_allgatherv_c,
                       MPI_Neighbor_allgatherv_init_c, ONE(send), WIDE_LIST(receive), c->comm);
    case NEIGHBOR_ALLTOALL:
        return IN_FORM(MPI_Neighbor_alltoall_c, MPI_Ineighbor_alltoall_c,
                       MPI_Neighbor_alltoall_init_c, ONE(send), ONE(receive), c->comm);
    case NEIGHBOR_ALLTOALLV:
        return IN_FORM(MPI_Neighbor_alltoallv_c, MPI_Ineighbor_alltoallv_c,
                       MPI_Neighbor_alltoallv_init_c, WIDE_LIST(send), WIDE_LIST(receive), c->comm);
    case NEIGHBOR_ALLTOALLW:
        return IN_FORM(MPI_Neighbor_alltoallw_c, MPI_Ineighbor_alltoallw_c,
                       MPI_Neighbor_alltoallw_init_c, TYPED(send, wide_counts, wide_places),
                       TYPED(receive, wide_counts, wide_places), c->comm);
    default:
        return call_narrow(c);
    }
}

static inline int make_call(struct call *c)
{
    return c->wide ? call_wide(c) : call_narrow(c);
}
