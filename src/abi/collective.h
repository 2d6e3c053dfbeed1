/* The arguments of collectives. One that has no meaning on this rank is never looked at. */
#pragma once

#include "abi/entry.h"
#include "collective/collective.h"

#include <stdlib.h>

/* This rank's part in a call. The rows of api/table/collectives.api name the flags. */
struct role {
    const struct pc_comm *comm;
    const struct pc_neighbors *neighbors; /* only in a neighbourhood collective */
    int sources, destinations;            /* how many ranks it may get blocks from, or send to */

    bool always, root;
    bool member;   /* of the group that the root deals with */
    bool involved; /* either of those */

    bool nothing, in_place, in_place_at_root; /* whether MPI_IN_PLACE is allowed */
};

static inline int in_anycomm(MPI_Comm handle, struct pc_comm **comm, struct role *role)
{
    int error = IN_OBJECT("comm", PC_KIND_COMM, handle, *comm);
    if (pc_unlikely(error))
        return error;
    *role = (struct role){.comm = *comm,
                          .sources = (*comm)->target->size,
                          .destinations = (*comm)->target->size,
                          .always = true,
                          .in_place = !pc_comm_is_inter(*comm)};
    return 0;
}

int in_intracomm(MPI_Comm handle, struct pc_comm **comm, struct role *role);
int in_neighborhood(MPI_Comm handle, struct pc_comm **comm, struct role *role);

PC_COLD void describe_bad_root(int root, const struct pc_comm *comm);

static inline int in_root(int given, struct role *role, int *root)
{
    const struct pc_comm *comm = role->comm;
    bool inter = pc_comm_is_inter(comm);
    *root = abi_rank_in(given);
    role->member = given >= 0 && given < comm->target->size;
    role->root = *root == (inter ? PC_ROOT : comm->rank);
    role->involved = role->member || role->root;
    role->in_place_at_root = role->root && !inter;
    if (pc_likely(role->involved || (inter && *root == PC_PROC_NULL)))
        return 0;
    describe_bad_root(given, comm);
    return PC_ERR_ROOT;
}

static inline int in_reducer(MPI_Op handle, MPI_Datatype datatype, struct pc_op **op)
{
    struct pc_type *type;
    int error = IN_OBJECT("op", PC_KIND_OP, handle, *op);
    if (error || (error = IN_OBJECT("datatype", PC_KIND_TYPE, datatype, type)))
        return error;
    return pc_op_check(*op, type);
}

/* A send or receive buffer. The rest is set only if it is used. */
struct operand {
    bool used, listed;
    int copies;          /* of `data` in a row, or the number of listed blocks */
    struct pc_data data; /* unless listed */
    struct pc_blocks blocks;
    struct pc_type **types; /* to be freed */
};

PC_INLINE void visit_types(const struct operand *operand, void (*visit)(void *type))
{
    if (operand->used && operand->listed && operand->blocks.types)
        for (int i = 0; i < operand->copies; i++)
            visit(operand->blocks.types[i]);
    else if (operand->used)
        visit(operand->listed ? operand->blocks.type : operand->data.type);
}

/* A callback or another thread may free a type while a blocking collective still uses it. */
static inline void hold_type(void *type)
{
    pc_hold(type);
}

/* Tells the profile of it. */
PC_COLD void abi_measure_operand(const struct operand *operand);

PC_COLD int in_many_copies(const struct data_names *names, const struct operand *operand);

static inline int in_copies(const struct data_names *names, const void *buffer, int64_t count,
                            MPI_Datatype type, int copies, struct operand *operand)
{
    operand->listed = false;
    operand->copies = copies;
    int error = in_data(names, buffer, copies ? count : pc_min(count, 0), type, &operand->data);
    if (pc_likely(error || copies <= 1))
        return error;
    const struct pc_type *checked = operand->data.type;
    return (uint64_t)(count * checked->size | count * checked->extent | count) > INT32_MAX
               ? in_many_copies(names, operand)
               : 0;
}

struct list_names {
    const char *buffer, *counts, *displacements, *types;
};

int in_blocks(const struct list_names *names, const void *buffer, struct pc_numbers counts,
              struct pc_numbers displacements, MPI_Datatype type, int length,
              struct operand *operand);
int in_typed_blocks(const struct list_names *names, const void *buffer, struct pc_numbers counts,
                    struct pc_numbers displacements, const MPI_Datatype *types, int length,
                    struct operand *operand);

/* A buffer of MPI_Reduce_scatter, which holds all ranks' shares or only this rank's. */
int in_shares(const char *name, const void *buffer, struct pc_numbers counts, MPI_Datatype type,
              const struct role *role, bool holds_all, struct operand *operand);

/* Refuses only what is sure to overlap: buffers with gaps may interleave. */
int in_apart_closely(const struct role *role, const struct operand *send,
                     const struct operand *receive);

static inline bool is_plain_and_before(const struct operand *operand, const struct operand *other)
{
    return operand->data.type->contiguous &&
           (uintptr_t)pc_data_start(&operand->data) +
                   (uintptr_t)(pc_data_size(&operand->data) * operand->copies) <=
               (uintptr_t)pc_data_start(&other->data);
}

static inline int in_apart(const struct role *role, const struct operand *send,
                           const struct operand *receive)
{
    if (!send->used || !receive->used)
        return 0;
    if (!send->listed && !receive->listed &&
        (is_plain_and_before(send, receive) || is_plain_and_before(receive, send)))
        return 0;
    return in_apart_closely(role, send, receive);
}
