/* A schedule is one rank's part in one collective call: a list of steps, made before any runs.
 *
 * Steps start in order. A send or a receive stays in flight until the next wait, and the end is a
 * wait too. Between two ranks, sends meet receives in the order in which they were added.
 * A schedule holds everything that its steps use, but for the user's buffers.
 */
#pragma once

#include "base/list.h"
#include "collective/blocks.h"
#include "collective/call.h"
#include "type/op.h"

enum pc_step_kind { PC_STEP_SEND, PC_STEP_RECEIVE, PC_STEP_WAIT, PC_STEP_COPY, PC_STEP_REDUCE };

struct pc_step {
    enum pc_step_kind kind;
    int peer;            /* the other end of a transfer, or whose data a copy takes */
    struct pc_data data; /* what is sent, or where the result goes */
    union {
        struct {
            struct pc_schedule *schedule;
            bool inner; /* within the local group of an intercommunicator */
        };
        struct pc_data source;
        struct {
            void *left, *right;
        };
    };
};

/* The ranks that the next steps are among, numbered from 0. */
struct pc_team {
    enum {
        PC_AMONG_ALL,     /* the local group */
        PC_AMONG_HOST,    /* its ranks on this host, by lane */
        PC_AMONG_LEADERS, /* one of each host, given `root` */
        PC_AMONG_LANE,    /* those in this rank's lane */
    } level;
    int root;
};

struct pc_schedule {
    struct pc_request request;
    struct pc_call call;
    struct pc_team team;
    int rank, size; /* in the team */
    struct pc_op *op;
    struct pc_step *steps;
    size_t step_count, step_room;
    struct pc_scratch *scratch;
    bool out_of_memory;

    size_t next;
    size_t in_flight;
    bool error_is_hearsay;
    struct pc_list ready;
};

/* `op` may be NULL. */
struct pc_schedule *pc_schedule_new(const struct pc_call *call, struct pc_op *op);

/* Runs it, starts it or leaves it for MPI_Start, as the call's form says. Takes it over. */
int pc_schedule_submit(struct pc_schedule *schedule);

/* A new schedule is among all. The other teams need call.hosts, and `root` may be PC_NO_ROOT. */
void pc_among_all(struct pc_schedule *schedule);
int pc_among_host(struct pc_schedule *schedule, int root);     /* returns the leader's lane */
bool pc_among_leaders(struct pc_schedule *schedule, int root); /* false if this rank is none */
void pc_among_lane(struct pc_schedule *schedule);              /* every host must have the lane */

static inline bool pc_team_is_networked(const struct pc_schedule *schedule)
{
    return schedule->call.hosts && schedule->team.level != PC_AMONG_HOST;
}

/* These two name a rank of the team. */
void pc_add_send(struct pc_schedule *schedule, int rank, struct pc_data data);
void pc_add_receive(struct pc_schedule *schedule, int rank, struct pc_data data);

/* On an intercommunicator these name a rank of the other group, and else are the same. */
void pc_add_send_across(struct pc_schedule *schedule, int rank, struct pc_data data);
void pc_add_receive_across(struct pc_schedule *schedule, int rank, struct pc_data data);

void pc_add_wait(struct pc_schedule *schedule);

/* Like a message to oneself: the sizes are checked. Adds nothing if the two are the same. */
void pc_add_copy(struct pc_schedule *schedule, struct pc_data to, struct pc_data from);

/* The same from data that another rank of the communicator has posted. */
void pc_add_copy_from(struct pc_schedule *schedule, int sender, struct pc_data to,
                      struct pc_data from);

/* out = left OP right. `out` may be either; if it is `left`, then `right` may be overwritten. */
void pc_add_reduce(struct pc_schedule *schedule, struct pc_data out, struct pc_data left,
                   struct pc_data right);

/* Space for `count` items, which lives as long as the schedule. If memory runs out, the space
 * must not be touched, and pc_schedule_submit fails. */
struct pc_data pc_add_scratch(struct pc_schedule *schedule, int64_t count, struct pc_type *type);

static inline struct pc_data pc_add_scratch_like(struct pc_schedule *schedule, struct pc_data data)
{
    return pc_add_scratch(schedule, data.count, data.type);
}

static inline struct pc_data pc_add_scratch_bytes(struct pc_schedule *schedule, int64_t bytes)
{
    return pc_add_scratch(schedule, bytes, pc_builtin_type(PC_BYTE));
}

/* Blocks shaped like `shape`, of which only first to end - 1 exist. With a user's type, the shape
 * must be that of a user's buffer: beyond that, its items may overlap. */
struct pc_blocks pc_add_scratch_blocks(struct pc_schedule *schedule, struct pc_blocks shape,
                                       int first, int end);

/* Space for use while the schedule is made. */
int64_t *pc_add_numbers(struct pc_schedule *schedule, int count);

/* Lists a block for each rank of the team, with these counts, so that they follow each other. */
void pc_add_displacements(struct pc_schedule *schedule, struct pc_blocks *blocks,
                          struct pc_numbers counts);

/* For engine.c. */
void pc_schedule_destroy(struct pc_request *request);
int pc_schedule_start(struct pc_request *request);
