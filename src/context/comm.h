/* The local state of a communicator. Nothing here communicates.
 *
 * Each process picks its own context id for a communicator, and a sender stamps the receiver's
 * on its packets. The id is in use from pc_comm_new on, so packets from a member that finished
 * the creation sooner already find their place. Their handlers may only put them aside: until
 * pc_comm_set_members, the groups are empty and the others' context ids are unknown.
 */
#pragma once

#include "context/attachment.h"
#include "context/group.h"

/* Traffic on one channel never matches that on another. The channel is added to a context id. */
enum pc_channel {
    PC_CHANNEL_USER,
    PC_CHANNEL_COLLECTIVE,
    PC_CHANNEL_PARTITIONED,
    PC_CHANNEL_SERVICE, /* for the window or file that owns it; else for MPI_Intercomm_create */
    PC_CHANNELS
};

enum pc_comm_slot {
    PC_SLOT_MATCHERS,
    PC_SLOT_BUFFER,
    PC_SLOT_COLLECTIVE,
    PC_SLOT_TOPOLOGY,
    PC_SLOT_SERVICE,
    PC_COMM_SLOTS
};

struct pc_comm {
    struct pc_entity entity;
    struct pc_group *local;
    struct pc_group *target; /* the same group, unless this is an intercommunicator */
    int rank;                /* in the local group */
    uint32_t context;        /* this process's */
    uint32_t common_context; /* every target's, unless they are listed */
    uint32_t *contexts;
    struct pc_comm *inner;      /* of an intercommunicator: one over its local group */
    struct pc_comm *whole;      /* and one over both groups, in an order that both agree on */
    struct pc_session *session; /* held; NULL in the world model */
    struct pc_attachment *attached[PC_COMM_SLOTS];
};

/* Who a rank exchanges with in a neighbourhood collective. It starts the topology attachment. */
struct pc_neighbors {
    struct pc_attachment attachment;
    bool cartesian; /* then both lists hold, per dimension, the lower and the upper neighbour */
    int source_count, destination_count;
    int *sources, *destinations;
};

/* Context ids, shifted right by two bits, to their communicators. */
PC_GLOBAL struct pc_handles pc_contexts;

/* NULL if the communicator is gone. */
static inline struct pc_comm *pc_comm_of_context(uint32_t context)
{
    return pc_handle_find(&pc_contexts, context / PC_CHANNELS);
}

static inline uint32_t pc_comm_context_at(const struct pc_comm *comm, int target_rank)
{
    return pc_likely(!comm->contexts) ? comm->common_context : comm->contexts[target_rank];
}

static inline bool pc_comm_is_inter(const struct pc_comm *comm)
{
    return comm->inner;
}

/* A communicator with a context id and no members yet. Fails if no id is left. */
int pc_comm_new(struct pc_comm **comm);

/* Holds the groups. `contexts` has each target's id, `step` bytes apart. */
void pc_comm_set_members(struct pc_comm *comm, struct pc_group *local, struct pc_group *target,
                         const uint32_t *contexts, size_t step);

/* Makes MPI_COMM_WORLD and MPI_COMM_SELF usable, or stops them being so. Their context ids are
 * the same in every process and reserved by pc_comms_start, so this needs no exchange.
 * pc_comms_start comes after pc_job_join, and is safe to call again. */
void pc_comms_start(void);
void pc_world_model_start(void);
void pc_world_model_stop(void);

static inline struct pc_comm *pc_builtin_comm(uint32_t handle)
{
    return (struct pc_comm *)pc_predefined[handle];
}

static inline int pc_comm_rank(const struct pc_comm *comm, int *rank)
{
    *rank = comm->rank;
    return 0;
}

static inline int pc_comm_size(const struct pc_comm *comm, int *size)
{
    *size = comm->local->size;
    return 0;
}

/* Fail with MPI_ERR_COMM, naming the argument, unless it is a communicator of that kind. */
int pc_comm_require_inter(const struct pc_comm *comm, const char *name);
int pc_comm_require_intra(const struct pc_comm *comm, const char *name);

int pc_comm_test_inter(const struct pc_comm *comm, bool *flag);
int pc_comm_remote_size(const struct pc_comm *comm, int *size);
int pc_comm_group(struct pc_comm *comm, struct pc_group **group);
int pc_comm_remote_group(struct pc_comm *comm, struct pc_group **group);
int pc_comm_compare(struct pc_comm *a, struct pc_comm *b, int *result);
