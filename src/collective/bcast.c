/* Barrier and broadcast. */
#include "collective/algorithms.h"

/* Scattering and spreading takes as long as two sends of the whole; a tree, one for each level. */
enum { MOST_RANKS_FOR_TREE = 4, LONG_BCAST = 128 << 10 };

/* After each round, a rank has heard, at first or second hand, from twice as many others. */
void pc_add_barrier(struct pc_schedule *schedule)
{
    if (pc_has_levels(schedule)) {
        pc_add_barrier_in_levels(schedule);
        return;
    }
    int rank = schedule->rank, size = schedule->size;
    for (int distance = 1; distance < size; distance *= 2) {
        pc_add_send(schedule, (rank + distance) % size, pc_nothing());
        pc_add_receive(schedule, (rank - distance + size) % size, pc_nothing());
        pc_add_wait(schedule);
    }
}

static int barrier(enum pc_call_kind kind, struct pc_comm *comm, struct pc_form form)
{
    struct pc_call call = pc_call_begin(kind, PC_NO_ROOT, comm, form);
    if (call.board)
        return pc_board_barrier(&call);
    struct pc_schedule *schedule = pc_schedule_new(&call, NULL);
    pc_add_barrier(schedule);
    if (pc_comm_is_inter(comm)) {
        pc_add_leaders_swap(schedule, pc_nothing(), pc_nothing());
        pc_add_bcast(schedule, pc_nothing(), 0);
    }
    return pc_schedule_submit(schedule);
}

int pc_barrier(struct pc_comm *comm, struct pc_form form)
{
    return barrier(PC_CALL_BARRIER, comm, form);
}

int pc_final_barrier(struct pc_comm *comm)
{
    return barrier(PC_CALL_FINALIZE, comm, PC_BLOCKING);
}

static void add_tree_bcast(struct pc_schedule *schedule, const struct pc_place *place,
                           struct pc_data data)
{
    if (place->parent >= 0) {
        pc_add_receive(schedule, place->parent, data);
        pc_add_wait(schedule);
    }
    for (int i = 0; i < place->child_count; i++)
        pc_add_send(schedule, place->children[i].first, data);
    pc_add_wait(schedule);
}

/* The ranks' types may differ, so the pieces are cut from the packed stream. */
static void add_scattered_bcast(struct pc_schedule *schedule, const struct pc_place *place,
                                struct pc_data data, int root)
{
    bool staged = !pc_data_is_run(&data);
    struct pc_data stream = staged ? pc_add_scratch_bytes(schedule, pc_data_size(&data))
                                   : pc_bytes(pc_data_start(&data), pc_data_size(&data));
    struct pc_blocks pieces = pc_blocks_dividing(&stream, schedule->size);
    if (staged && schedule->rank == root)
        pc_add_copy(schedule, stream, data);
    pc_add_tree_scatter(schedule, place, &pieces);
    pc_add_spread(schedule, &pieces, root);
    if (staged && schedule->rank != root)
        pc_add_copy(schedule, data, stream);
}

void pc_add_bcast(struct pc_schedule *schedule, struct pc_data data, int root)
{
    if (pc_has_levels(schedule)) {
        pc_add_bcast_in_levels(schedule, data, root);
        return;
    }
    struct pc_place place;
    pc_tree_place(schedule->size, schedule->rank, root, &place);
    if (pc_choose_long(schedule->size > MOST_RANKS_FOR_TREE && pc_data_size(&data) >= LONG_BCAST))
        add_scattered_bcast(schedule, &place, data, root);
    else
        add_tree_bcast(schedule, &place, data);
}

static void add_bcast_across(struct pc_schedule *schedule, const struct pc_data *data, int root)
{
    if (root == PC_ROOT)
        pc_add_send_across(schedule, 0, *data);
    if (root < 0)
        return;
    if (schedule->rank == 0)
        pc_add_receive_across(schedule, root, *data);
    pc_add_wait(schedule);
    pc_add_bcast(schedule, *data, 0);
}

int pc_bcast(const struct pc_data *data, int root, struct pc_comm *comm, struct pc_form form)
{
    struct pc_call call = pc_call_begin(PC_CALL_BCAST, root, comm, form);
    int error = call.board ? pc_board_bcast(&call, data) : PC_BY_SCHEDULE;
    if (error != PC_BY_SCHEDULE)
        return error;
    struct pc_schedule *schedule = pc_schedule_new(&call, NULL);
    if (pc_comm_is_inter(comm))
        add_bcast_across(schedule, data, root);
    else
        pc_add_bcast(schedule, *data, root);
    return pc_schedule_submit(schedule);
}
