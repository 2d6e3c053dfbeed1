/* The collectives, as messages with negative tags: binomial trees, and loops at the root.
 *
 * After a message of the wrong size a rank carries on with its part, so that the others can end.
 */
#include "cell/protocol/checks.h"

/* A reduction goes in pieces. Its last has another tag, so that unequal counts cannot pass. */
enum { TAG_BARRIER = -16, TAG_BCAST, TAG_PIECE, TAG_LAST_PIECE, TAG_GATHER, TAG_SCATTER };

static int first_of(int error, int later)
{
    return error ? error : later;
}

PC_NOINLINE static void give(struct pc_moc_rank *me, const void *buffer, int64_t size, int dest,
                             int tag)
{
    struct pc_moc_message message = {(void *)buffer, size, dest, tag};
    if (!pc_moc_send_at_once(me, &message))
        pc_moc_finish(me, pc_moc_start_send(me, message, PC_MOC_STANDARD), NULL);
}

static int check_size(struct pc_moc_rank *me, int source, int64_t size, int64_t wanted)
{
    if (size == wanted)
        return MOC_SUCCESS;
    return pc_moc_fail(me, size > wanted ? MOC_ERR_TRUNCATE : MOC_ERR_COUNT,
                       "rank % sends % bytes where this rank expects %. The counts must agree.",
                       source, size, wanted);
}

PC_NOINLINE static int take(struct pc_moc_rank *me, void *buffer, int64_t size, int source, int tag)
{
    struct pc_moc_message message = {buffer, size, source, tag};
    MOC_Status status;
    int error = pc_moc_finish(me, pc_moc_start_receive(me, message), &status);
    return error ? error : check_size(me, source, (int64_t)status.message_size, size);
}

/* A rank's parent is `reach` before it, and its children are each lower power of two after it. */
struct tree {
    int reach, followers;
    bool is_root;
};

static struct tree tree_from(const struct pc_moc_rank *me, int root)
{
    int size = me->world.size, position = (me->rank - root + size) % size, reach = 1;
    while (reach < size && !(position & reach))
        reach *= 2;
    struct tree tree = {reach, size - 1 - position, position == 0};
    return tree;
}

static int rank_after(const struct pc_moc_rank *me, int distance)
{
    return (me->rank + distance + me->world.size) % me->world.size;
}

PC_NOINLINE static int spread(struct pc_moc_rank *me, void *buffer, int64_t size, int root, int tag)
{
    struct tree tree = tree_from(me, root);
    int error = tree.is_root ? 0 : take(me, buffer, size, rank_after(me, -tree.reach), tag);
    for (int child = tree.reach / 2; child; child /= 2)
        if (child <= tree.followers)
            give(me, buffer, size, rank_after(me, child), tag);
    return error;
}

struct reduction {
    MOC_Datatype type;
    MOC_Op op;
    int root;
};

/* `result` is used only at the root. */
PC_NOINLINE static int reduce_piece(struct pc_moc_rank *me, const void *own, void *result, int size,
                                    struct reduction reduction, int tag)
{
    struct tree tree = tree_from(me, reduction.root);
    char *sums = me->scratch, *terms = me->scratch + PC_MOC_SCRATCH;
    int error = MOC_SUCCESS;
    pc_moc_copy(sums, own, size);
    for (int child = 1; child < tree.reach && child <= tree.followers; child *= 2) {
        error = first_of(error, take(me, terms, size, rank_after(me, child), tag));
        pc_moc_combine(sums, terms, size / pc_moc_size_of(reduction.type), reduction.type,
                       reduction.op);
    }
    if (tree.is_root)
        pc_moc_copy(result, sums, size);
    else
        give(me, sums, size, rank_after(me, -tree.reach), tag);
    return error;
}

static int reduce(struct pc_moc_rank *me, const void *own, void *result, int64_t size,
                  struct reduction reduction)
{
    int error = MOC_SUCCESS;
    for (int64_t at = 0; at == 0 || at < size; at += PC_MOC_SCRATCH) {
        int piece = (int)pc_min(size - at, PC_MOC_SCRATCH);
        error = first_of(error,
                         reduce_piece(me, pc_offset(own, at), pc_offset(result, at), piece,
                                      reduction, at + piece < size ? TAG_PIECE : TAG_LAST_PIECE));
    }
    return error;
}

PC_NOINLINE static int check_root(struct pc_moc_rank *me, int root, MOC_Comm comm)
{
    int error = pc_moc_check_world(me, comm);
    return error ? error
                 : pc_moc_require(me, pc_moc_is_rank(me, root), MOC_ERR_ROOT,
                                  "root is %, and the ranks are 0 to %.", root);
}

PC_NOINLINE static int check_block(struct pc_moc_rank *me, const void *buffer, int count,
                                   MOC_Datatype type, int64_t *size)
{
    struct pc_moc_message block;
    int error = pc_moc_check_data(me, buffer, count, type, &block);
    *size = block.size;
    return error;
}

static bool is_defined(MOC_Op op, MOC_Datatype type)
{
    int family = pc_moc_family_of(type);
    int first = family == PC_MOC_RAW ? MOC_BAND : MOC_MAX;
    int last = family == PC_MOC_REAL ? MOC_PROD : MOC_BXOR;
    return family != PC_MOC_TEXTUAL && op >= first && op <= last;
}

/* With `everywhere`, every rank gets the result. */
PC_NOINLINE static int check_and_reduce(struct pc_moc_rank *me, const void *sendbuf, void *recvbuf,
                                        int count, struct reduction reduction, bool everywhere)
{
    bool gets_result = everywhere || me->rank == reduction.root;
    const void *own = gets_result && sendbuf == MOC_IN_PLACE ? recvbuf : sendbuf;
    int64_t size;
    int error = check_block(me, own, count, reduction.type, &size);
    if (error || (gets_result && (error = check_block(me, recvbuf, count, reduction.type, &size))))
        return error;
    if (!is_defined(reduction.op, reduction.type))
        return pc_moc_fail(me, MOC_ERR_OP, "op is %, which is no operation on datatype %.",
                           reduction.op, reduction.type, 0);
    error = reduce(me, own, recvbuf, size, reduction);
    return first_of(error, everywhere ? spread(me, recvbuf, size, reduction.root, TAG_BCAST) : 0);
}

MOC_API int MOC_Barrier(MOC_Comm comm)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Barrier");
    struct reduction nothing = {MOC_BYTE, MOC_BOR, 0};
    int error = pc_moc_check_world(me, comm);
    if (!error) {
        reduce_piece(me, me->scratch, me->scratch, 0, nothing, TAG_BARRIER);
        spread(me, NULL, 0, 0, TAG_BARRIER);
    }
    return pc_moc_leave(me, error);
}

MOC_API int MOC_Bcast(void *buffer, int count, MOC_Datatype datatype, int root, MOC_Comm comm)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Bcast");
    int64_t size;
    int error = check_root(me, root, comm);
    if (!error && !(error = check_block(me, buffer, count, datatype, &size)))
        error = spread(me, buffer, size, root, TAG_BCAST);
    return pc_moc_leave(me, error);
}

MOC_API int MOC_Reduce(const void *sendbuf, void *recvbuf, int count, MOC_Datatype datatype,
                       MOC_Op op, int root, MOC_Comm comm)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Reduce");
    struct reduction reduction = {datatype, op, root};
    int error = check_root(me, root, comm);
    if (!error)
        error = check_and_reduce(me, sendbuf, recvbuf, count, reduction, false);
    return pc_moc_leave(me, error);
}

MOC_API int MOC_Allreduce(const void *sendbuf, void *recvbuf, int count, MOC_Datatype datatype,
                          MOC_Op op, MOC_Comm comm)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Allreduce");
    struct reduction reduction = {datatype, op, 0};
    int error = pc_moc_check_world(me, comm);
    if (!error)
        error = check_and_reduce(me, sendbuf, recvbuf, count, reduction, true);
    return pc_moc_leave(me, error);
}

/* The arguments for one rank's block, or for the first of the root's blocks. */
struct block {
    void *buffer;
    int count;
    MOC_Datatype type;
};

static int deal_at_root(struct pc_moc_rank *me, struct block own, struct block all, int tag)
{
    bool gathers = tag == TAG_GATHER, in_place = own.buffer == MOC_IN_PLACE;
    int64_t each, size = 0;
    int error = check_block(me, all.buffer, all.count, all.type, &each);
    if (error || (!in_place && (error = check_block(me, own.buffer, own.count, own.type, &size))))
        return error;
    if (!in_place) {
        void *block = pc_offset(all.buffer, me->rank * each);
        pc_moc_copy(gathers ? block : own.buffer, gathers ? own.buffer : block, pc_min(size, each));
        error = check_size(me, me->rank, gathers ? size : each, gathers ? each : size);
    }
    for (int rank = 0; rank < me->world.size; rank++) {
        void *block = pc_offset(all.buffer, rank * each);
        if (rank != me->rank && gathers)
            error = first_of(error, take(me, block, each, rank, tag));
        else if (rank != me->rank)
            give(me, block, each, rank, tag);
    }
    return error;
}

/* A gather or a scatter, by its tag. */
PC_NOINLINE static int deal(struct pc_moc_rank *me, struct block own, struct block all, int root,
                            MOC_Comm comm, int tag)
{
    int64_t size;
    int error = check_root(me, root, comm);
    if (!error && me->rank == root)
        return deal_at_root(me, own, all, tag);
    if (error || (error = check_block(me, own.buffer, own.count, own.type, &size)))
        return error;
    if (tag == TAG_SCATTER)
        return take(me, own.buffer, size, root, tag);
    give(me, own.buffer, size, root, tag);
    return MOC_SUCCESS;
}

MOC_API int MOC_Gather(const void *sendbuf, int sendcount, MOC_Datatype sendtype, void *recvbuf,
                       int recvcount, MOC_Datatype recvtype, int root, MOC_Comm comm)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Gather");
    struct block own = {(void *)sendbuf, sendcount, sendtype}, all = {recvbuf, recvcount, recvtype};
    return pc_moc_leave(me, deal(me, own, all, root, comm, TAG_GATHER));
}

MOC_API int MOC_Scatter(const void *sendbuf, int sendcount, MOC_Datatype sendtype, void *recvbuf,
                        int recvcount, MOC_Datatype recvtype, int root, MOC_Comm comm)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Scatter");
    struct block own = {recvbuf, recvcount, recvtype}, all = {(void *)sendbuf, sendcount, sendtype};
    return pc_moc_leave(me, deal(me, own, all, root, comm, TAG_SCATTER));
}
