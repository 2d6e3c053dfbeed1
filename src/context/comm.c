#include "context/comm.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/job.h"
#include "object/entity.h"

/* As many as there are communicator handles. Every communicator has an id, so the ids run out
 * first, and they do so inside a creation, where the other members can be told. */
struct pc_handles pc_contexts = PC_HANDLES(1U << 29, 7, 22);

static struct pc_comm world = {.entity.object = PC_PREDEFINED_OBJECT(PC_KIND_COMM, PC_COMM_WORLD)};
static struct pc_comm self = {.entity.object = PC_PREDEFINED_OBJECT(PC_KIND_COMM, PC_COMM_SELF)};

/* Last slot first, because each may rely on those before it. */
static void drop_attachments(struct pc_comm *comm)
{
    for (int slot = PC_COMM_SLOTS - 1; slot >= 0; slot--) {
        if (comm->attached[slot])
            comm->attached[slot]->destroy(comm->attached[slot]);
        comm->attached[slot] = NULL;
    }
}

static void destroy(struct pc_object *object)
{
    struct pc_comm *comm = (struct pc_comm *)object;
    drop_attachments(comm);
    pc_handle_remove(&pc_contexts, comm->context / PC_CHANNELS);
    pc_entity_clear(&comm->entity);
    pc_release(comm->inner);
    pc_release(comm->whole);
    pc_release(comm->local);
    pc_release(comm->target);
    pc_release(comm->session);
    free(comm->contexts);
    free(comm);
}

static void take_context(struct pc_comm *comm)
{
    comm->context = pc_handle_add(&pc_contexts, comm) * PC_CHANNELS;
    comm->local = pc_group_of_list(NULL, 0, NULL);
    comm->target = pc_hold(comm->local);
}

int pc_comm_new(struct pc_comm **comm)
{
    if (pc_handles_are_full(&pc_contexts))
        return pc_fail(PC_ERR_NO_MEM,
                       "this process has %u communicators, and can have no more. Free those that "
                       "are not needed.",
                       pc_contexts.slots);
    *comm = pc_alloc(sizeof **comm);
    pc_object_init(&(*comm)->entity.object, PC_KIND_COMM, destroy);
    take_context(*comm);
    return 0;
}

static uint32_t context_in(const uint32_t *contexts, size_t step, int rank)
{
    return *(const uint32_t *)pc_offset(contexts, rank * (int64_t)step);
}

static bool all_agree(const uint32_t *contexts, size_t step, int size)
{
    for (int rank = 1; step && rank < size; rank++)
        if (context_in(contexts, step, rank) != contexts[0])
            return false;
    return true;
}

void pc_comm_set_members(struct pc_comm *comm, struct pc_group *local, struct pc_group *target,
                         const uint32_t *contexts, size_t step)
{
    pc_release(comm->local);
    pc_release(comm->target);
    comm->local = pc_hold(local);
    comm->target = pc_hold(target);
    comm->session = pc_hold(local->session);
    comm->rank = local->rank;
    comm->common_context = contexts[0];
    if (all_agree(contexts, step, target->size))
        return;
    comm->contexts = pc_alloc_array((size_t)target->size, sizeof *comm->contexts);
    for (int rank = 0; rank < target->size; rank++)
        comm->contexts[rank] = context_in(contexts, step, rank);
}

static void reserve(struct pc_comm *comm, int first, int size)
{
    struct pc_group *group = pc_group_of_range(first, 1, size, NULL);
    take_context(comm);
    pc_comm_set_members(comm, group, group, &comm->context, 0);
    pc_release(group);
}

void pc_comms_start(void)
{
    if (world.context)
        return;
    reserve(&world, 0, pc_self.size);
    reserve(&self, pc_self.rank, 1);
}

void pc_world_model_start(void)
{
    world.entity.name = pc_clone_string("MPI_COMM_WORLD");
    self.entity.name = pc_clone_string("MPI_COMM_SELF");
    pc_object_predefine(&world.entity.object);
    pc_object_predefine(&self.entity.object);
}

static void retire(struct pc_comm *comm)
{
    drop_attachments(comm);
    pc_entity_clear(&comm->entity);
    comm->entity = (struct pc_entity){.object = comm->entity.object};
    pc_predefined[comm->entity.object.handle] = NULL;
}

void pc_world_model_stop(void)
{
    retire(&world);
    retire(&self);
}

int pc_comm_require_inter(const struct pc_comm *comm, const char *name)
{
    if (pc_comm_is_inter(comm))
        return 0;
    return pc_fail(PC_ERR_COMM, "%s is an intracommunicator, and must be an intercommunicator.",
                   name);
}

int pc_comm_require_intra(const struct pc_comm *comm, const char *name)
{
    if (!pc_comm_is_inter(comm))
        return 0;
    return pc_fail(PC_ERR_COMM, "%s is an intercommunicator, and must be an intracommunicator.",
                   name);
}

int pc_comm_test_inter(const struct pc_comm *comm, bool *flag)
{
    *flag = pc_comm_is_inter(comm);
    return 0;
}

int pc_comm_remote_size(const struct pc_comm *comm, int *size)
{
    int error = pc_comm_require_inter(comm, "comm");
    if (!error)
        *size = comm->target->size;
    return error;
}

int pc_comm_group(struct pc_comm *comm, struct pc_group **group)
{
    *group = pc_hold(comm->local);
    return 0;
}

int pc_comm_remote_group(struct pc_comm *comm, struct pc_group **group)
{
    int error = pc_comm_require_inter(comm, "comm");
    if (!error)
        *group = pc_hold(comm->target);
    return error;
}

int pc_comm_compare(struct pc_comm *a, struct pc_comm *b, int *result)
{
    int locals, targets;
    pc_group_compare(a->local, b->local, &locals);
    pc_group_compare(a->target, b->target, &targets);
    if (a == b)
        *result = PC_IDENT;
    else if (locals == PC_UNEQUAL || targets == PC_UNEQUAL)
        *result = PC_UNEQUAL;
    else
        *result = locals == PC_IDENT && targets == PC_IDENT ? PC_CONGRUENT : PC_SIMILAR;
    return 0;
}
