/* Neighbourhood collectives: one message along each edge of the topology. */
#include "collective/algorithms.h"

static int exchange(enum pc_call_kind kind, struct pc_blocks send, struct pc_blocks receive,
                    struct pc_comm *comm, struct pc_form form)
{
    const struct pc_neighbors *neighbors =
        PC_CONTAINER(comm->attached[PC_SLOT_TOPOLOGY], struct pc_neighbors, attachment);
    struct pc_call call = pc_call_begin(kind, PC_NO_ROOT, comm, form);
    struct pc_schedule *schedule = pc_schedule_new(&call, NULL);
    for (int i = 0; i < neighbors->destination_count; i++)
        if (neighbors->destinations[i] != PC_PROC_NULL)
            pc_add_send(schedule, neighbors->destinations[i], pc_block(&send, i));
    for (int turn = 0; turn < neighbors->source_count; turn++) {
        /* On a short periodic grid, one rank is both neighbours. It sends downwards first, and
         * that block comes from above. */
        int i = neighbors->cartesian ? turn ^ 1 : turn;
        if (neighbors->sources[i] != PC_PROC_NULL)
            pc_add_receive(schedule, neighbors->sources[i], pc_block(&receive, i));
    }
    return pc_schedule_submit(schedule);
}

int pc_neighbor_allgather(const struct pc_data *send, const struct pc_data *receive,
                          struct pc_comm *comm, struct pc_form form)
{
    return exchange(PC_CALL_NEIGHBOR_ALLGATHER, pc_blocks_repeating(send), pc_blocks_like(receive),
                    comm, form);
}

int pc_neighbor_allgatherv(const struct pc_data *send, const struct pc_blocks *receive,
                           struct pc_comm *comm, struct pc_form form)
{
    return exchange(PC_CALL_NEIGHBOR_ALLGATHERV, pc_blocks_repeating(send), *receive, comm, form);
}

int pc_neighbor_alltoall(const struct pc_data *send, const struct pc_data *receive,
                         struct pc_comm *comm, struct pc_form form)
{
    return exchange(PC_CALL_NEIGHBOR_ALLTOALL, pc_blocks_like(send), pc_blocks_like(receive), comm,
                    form);
}

int pc_neighbor_alltoallv(const struct pc_blocks *send, const struct pc_blocks *receive,
                          struct pc_comm *comm, struct pc_form form)
{
    return exchange(receive->types ? PC_CALL_NEIGHBOR_ALLTOALLW : PC_CALL_NEIGHBOR_ALLTOALLV, *send,
                    *receive, comm, form);
}
