#include "comm/split_type.h"

#include "base/error.h"
#include "base/memory.h"
#include "collective/collective.h"
#include "comm/draft.h"
#include "comm/hardware.h"
#include "comm/hints.h"
#include "comm/split.h"
#include "context/session.h"
#include "job/spread.h"

#include <string.h>

#define RESOURCE_KEY "mpi_hw_resource_type"
#define PSET_KEY "mpi_pset_name"
#define WHOLE_HOST "mpi_shared_memory"

/* Each job numbers its hosts by itself, so the color is the first rank on this one. */
static int host_color(struct pc_comm *comm)
{
    const struct pc_group *everyone = pc_comm_everyone(comm)->local;
    int rank = 0;
    while (pc_process_host(pc_group_process(everyone, rank)) != pc_spread.host)
        rank++;
    return rank;
}

/* Ranks that name different kinds of resource never get the same color. */
static int color_at(const struct pc_placement *placement, int kind)
{
    int home = placement->of[kind].home;
    return home == PC_UNDEFINED ? PC_UNDEFINED : 1 + home * PC_RESOURCE_KINDS + kind;
}

/* Among the ranks of one host. */
static int resource_color(const char *name)
{
    if (!name)
        return PC_UNDEFINED;
    if (strcmp(name, WHOLE_HOST) == 0)
        return 0;
    int kind = pc_resource_kind(name);
    if (kind == PC_UNDEFINED)
        return PC_UNDEFINED;
    struct pc_placement placement = pc_placement();
    return color_at(&placement, kind);
}

/* One name can stand for a different set in each process, as "mpi://SELF" does. The color is the
 * rank of the set's first member in the communicator. */
static int pset_color(struct pc_comm *comm, const char *name)
{
    struct pc_group *set, *everyone = pc_comm_everyone(comm)->local;
    if (!comm->session || pc_group_from_session_pset(comm->session, name, &set) != 0)
        return PC_UNDEFINED;
    int color = PC_UNDEFINED;
    for (int rank = 0; set->rank != PC_UNDEFINED && color == PC_UNDEFINED; rank++)
        color = pc_group_rank_of(everyone, pc_group_process(set, rank));
    pc_release(set);
    return color;
}

static bool divides(const struct pc_placement *placements, int count, int kind)
{
    for (int rank = 1; rank < count; rank++)
        if (placements[rank].of[kind].home != placements[0].of[kind].home)
            return true;
    return false;
}

/* The largest kind of resource that the processes do not all share, or PC_UNDEFINED. */
static int dividing_kind(const struct pc_placement *placements, int count)
{
    const struct pc_resource *host = placements[0].of;
    int best = PC_UNDEFINED;
    for (int kind = 0; kind < PC_RESOURCE_KINDS; kind++)
        if (divides(placements, count, kind) &&
            (best == PC_UNDEFINED || host[kind].instances < host[best].instances))
            best = kind;
    return best;
}

static int split_below_host(struct pc_comm *comm, int key, const char **resource,
                            struct pc_comm **result)
{
    struct pc_comm *everyone = pc_comm_everyone(comm);
    struct pc_placement *placements =
        pc_alloc_array((size_t)everyone->local->size, sizeof *placements);
    struct pc_placement mine = placements[everyone->rank] = pc_placement();
    struct pc_data each = pc_bytes(placements, sizeof *placements);
    int error = pc_allgather(NULL, &each, everyone, PC_BLOCKING);
    int kind = dividing_kind(placements, everyone->local->size);
    free(placements);
    if (error || kind == PC_UNDEFINED)
        return error;
    *resource = pc_resource_name(kind);
    return pc_comm_split(comm, color_at(&mine, kind), key, result);
}

static int split_unguided(struct pc_comm *comm, int key, struct pc_info *info,
                          struct pc_comm **result)
{
    const char *resource = WHOLE_HOST;
    int color = host_color(comm), highest = color;
    struct pc_data data = {&highest, 1, pc_builtin_type(PC_INT)};
    int error =
        pc_allreduce(NULL, &data, pc_builtin_op(PC_MAX), pc_comm_everyone(comm), PC_BLOCKING);
    if (!error)
        error = highest > 0 ? pc_comm_split(comm, color, key, result)
                            : split_below_host(comm, key, &resource, result);
    if (!error && *result && info && !pc_object_is_predefined(&info->object))
        pc_info_put(info, RESOURCE_KEY, resource);
    return error;
}

/* The first split leaves out the ranks that passed MPI_UNDEFINED, which expect nothing more. */
static int first_color(struct pc_comm *comm, int type, const char *pset)
{
    if (type == PC_UNDEFINED)
        return PC_UNDEFINED;
    if (pset)
        return pset_color(comm, pset);
    return type == PC_COMM_TYPE_HW_UNGUIDED ? 0 : host_color(comm);
}

int pc_comm_split_type(struct pc_comm *comm, int type, int key, struct pc_info *info,
                       struct pc_comm **result)
{
    const char *resource = pc_info_lookup(info, RESOURCE_KEY);
    const char *pset = type == PC_COMM_TYPE_RESOURCE_GUIDED ? pc_info_lookup(info, PSET_KEY) : NULL;
    if (resource && pset)
        return pc_fail(PC_ERR_INFO, "info has both " RESOURCE_KEY " and " PSET_KEY ".");
    int error = pc_comm_split(comm, first_color(comm, type, pset), key, result);
    if (!error && *result && type != PC_COMM_TYPE_SHARED && !pset) {
        struct pc_comm *first = *result;
        *result = NULL;
        error = type == PC_COMM_TYPE_HW_UNGUIDED
                    ? split_unguided(first, key, info, result)
                    : pc_comm_split(first, resource_color(resource), key, result);
        pc_release(first);
    }
    return error || !*result ? error : pc_comm_set_info(*result, info);
}

int pc_get_hw_resource_info(struct pc_info **info)
{
    struct pc_placement placement = pc_placement();
    *info = pc_info_new();
    for (int kind = 0; kind < PC_RESOURCE_KINDS; kind++)
        if (placement.of[kind].instances > 0)
            pc_info_put(*info, pc_resource_name(kind),
                        placement.of[kind].home != PC_UNDEFINED ? "true" : "false");
    return 0;
}
