/* Prefix reductions, in logarithmic rounds. */
#include "collective/algorithms.h"

/* Among the ranks from `first` on: after each round, `sum` covers twice as many of them. */
static void add_prefix_doubling(struct pc_schedule *schedule, int first, struct pc_data sum,
                                struct pc_data incoming)
{
    int rank = schedule->rank;
    for (int distance = 1; distance < schedule->size - first; distance *= 2) {
        if (rank + distance < schedule->size)
            pc_add_send(schedule, rank + distance, sum);
        if (rank - distance < first)
            continue;
        pc_add_receive(schedule, rank - distance, incoming);
        pc_add_wait(schedule);
        pc_add_reduce(schedule, sum, incoming, sum);
    }
}

int pc_scan(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op,
            struct pc_comm *comm, struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_SCAN, PC_NO_ROOT, comm, form);
    int error = call.board
                    ? pc_board_scan(&call, send ? send : receive, receive, op, comm->rank + 1)
                    : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(&call, op);
    if (send)
        pc_add_copy(schedule, *receive, *send);
    add_prefix_doubling(schedule, 0, *receive,
                        comm->rank ? pc_add_scratch_like(schedule, *receive) : pc_nothing());
    return pc_schedule_submit(schedule);
}

/* A scan of the inputs after each has moved up by one rank. */
int pc_exscan(const struct pc_data *send, const struct pc_data *receive, struct pc_op *op,
              struct pc_comm *comm, struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_EXSCAN, PC_NO_ROOT, comm, form);
    int error = call.board ? pc_board_scan(&call, send ? send : receive, receive, op, comm->rank)
                           : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(&call, op);
    if (comm->rank + 1 < schedule->size)
        pc_add_send(schedule, comm->rank + 1, send ? *send : *receive);
    if (comm->rank > 0) {
        struct pc_data incoming = pc_add_scratch_like(schedule, *receive);
        struct pc_data shifted = send ? *receive : incoming;
        pc_add_receive(schedule, comm->rank - 1, shifted);
        pc_add_wait(schedule);
        pc_add_copy(schedule, *receive, shifted);
        add_prefix_doubling(schedule, 1, *receive, incoming);
    }
    return pc_schedule_submit(schedule);
}
