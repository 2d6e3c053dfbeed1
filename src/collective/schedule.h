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
    struct pc_data data; /* what is sent, or where the result goes */
    union {
        struct {
            struct pc_schedule *schedule;
            int peer;
            bool inner; /* within the local group of an intercommunicator */
        };
        struct pc_data source;
        struct {
            void *left, *right;
        };
    };
};

struct pc_schedule {
    struct pc_request request;
    struct pc_call call;
    int rank, size; /* in the local group */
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

/* These two name a rank of the local group. */
void pc_add_send(struct pc_schedule *schedule, int rank, struct pc_data data);
void pc_add_receive(struct pc_schedule *schedule, int rank, struct pc_data data);

/* These name a rank of the target group, which differs only on an intercommunicator. */
void pc_add_send_across(struct pc_schedule *schedule, int rank, struct pc_data data);
void pc_add_receive_across(struct pc_schedule *schedule, int rank, struct pc_data data);

void pc_add_wait(struct pc_schedule *schedule);

/* Like a message to oneself: the sizes are checked. Adds nothing if the two are the same. */
void pc_add_copy(struct pc_schedule *schedule, struct pc_data to, struct pc_data from);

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

/* For engine.c. */
void pc_schedule_destroy(struct pc_request *request);
int pc_schedule_start(struct pc_request *request);
