/* A communicator in the making.
 *
 * Every way of making one has the same steps. Each process begins a draft, which takes context
 * ids. All exchange their offers, once. Each then settles its draft from the offers, by itself.
 * A process that fails before the exchange still takes part, and its offer makes all fail.
 */
#pragma once

#include "collective/form.h"
#include "context/comm.h"

/* Colors that no user can pass. */
enum { PC_COLOR_COPY = -1, PC_COLOR_NO_ROOM = -2, PC_COLOR_CALLBACK_FAILED = -3 };

struct pc_comm_offer {
    uint32_t own, inner, whole; /* context ids; the last two only for an intercommunicator */
    int32_t color, key;
};

struct pc_draft {
    struct pc_comm *comm; /* NULL if this process is to be no member */
    struct pc_comm_offer offer;
    int error;
    char *failure; /* describes the error */
};

/* The groups of a new communicator. For an intracommunicator, all three are the same. */
struct pc_sides {
    struct pc_group *local, *remote, *whole;
};

/* The intracommunicator that spans all processes of this one. */
static inline struct pc_comm *pc_comm_everyone(struct pc_comm *comm)
{
    return comm->whole ? comm->whole : comm;
}

/* With the color PC_UNDEFINED, this process only takes part in the exchange. */
struct pc_draft pc_draft_begin(bool inter, int color, int key, struct pc_errhandler *errhandler);

/* Keeps the error and pc_failure() for later, and puts the reason, a color, into the offer. */
void pc_draft_fail(struct pc_draft *draft, int error, int reason);

/* Gathers the offers of an intracommunicator into a new array, which the caller frees. */
int pc_draft_exchange(const struct pc_draft *draft, struct pc_comm *among, struct pc_form form,
                      struct pc_comm_offer **offers);

/* Fails if this process or any other in the group did, or if they are not all in the same call. */
int pc_draft_verdict(const struct pc_draft *draft, const struct pc_group *group,
                     const struct pc_comm_offer *offers);

/* Gives the communicator its members. The offers are in the order of the whole group. */
void pc_draft_settle(struct pc_draft *draft, struct pc_sides sides,
                     const struct pc_comm_offer *offers);

/* Passes the communicator to the caller, or drops it after an error, which it returns. */
int pc_draft_end(struct pc_draft *draft, int error, struct pc_comm **result);

/* Orders two groups as the members of both will. Release the whole group afterwards. */
struct pc_sides pc_sides_of(struct pc_group *local, struct pc_group *remote);

/* Fails, with this error class, if a process is on both sides. */
int pc_groups_require_disjoint(const struct pc_group *local, struct pc_group *remote, int error);
