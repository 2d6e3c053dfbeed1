#include "comm/split_type.h"

#include "base/error.h"
#include "base/memory.h"
#include "collective/collective.h"
#include "comm/draft.h"
#include "comm/hardware.h"
#include "comm/hints.h"
#include "comm/split.h"
#include "context/session.h"

#include <string.h>

#define RESOURCE_KEY "mpi_hw_resource_type"
#define PSET_KEY "mpi_pset_name"

/* Processes reach each other only through shared memory, so all of them are on one host. */
enum { HOST_COLOR = 0 };

/* Ranks that name different kinds of resource never get the same color. */
static int color_at(const struct pc_placement *placement, int kind)
{
    int home = placement->of[kind].home;
    return home == PC_UNDEFINED ? PC_UNDEFINED : 1 + home * PC_RESOURCE_KINDS + kind;
}

static int resource_color(const char *name)
{
    if (!name)
        return PC_UNDEFINED;
    if (strcmp(name, "mpi_shared_memory") == 0)
        return HOST_COLOR;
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

static int split_unguided(struct pc_comm *comm, int key, struct pc_info *info,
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
    *result = NULL;
    if (error || kind == PC_UNDEFINED)
        return error;
    error = pc_comm_split(comm, color_at(&mine, kind), key, result);
    if (!error && *result && info && !pc_object_is_predefined(&info->object))
        pc_info_put(info, RESOURCE_KEY, pc_resource_name(kind));
    return error;
}

static int choose_color(struct pc_comm *comm, int type, const struct pc_info *info, int *color)
{
    const char *resource = pc_info_lookup(info, RESOURCE_KEY);
    const char *pset = type == PC_COMM_TYPE_RESOURCE_GUIDED ? pc_info_lookup(info, PSET_KEY) : NULL;
    if (resource && pset)
        return pc_fail(PC_ERR_INFO, "info has both " RESOURCE_KEY " and " PSET_KEY ".");
    if (type == PC_COMM_TYPE_HW_GUIDED || type == PC_COMM_TYPE_RESOURCE_GUIDED)
        *color = pset ? pset_color(comm, pset) : resource_color(resource);
    else
        *color = type == PC_UNDEFINED ? PC_UNDEFINED : HOST_COLOR;
    return 0;
}

int pc_comm_split_type(struct pc_comm *comm, int type, int key, struct pc_info *info,
                       struct pc_comm **result)
{
    int color, error = choose_color(comm, type, info, &color);
    if (!error)
        error = pc_comm_split(comm, color, key, result);
    if (!error && *result && type == PC_COMM_TYPE_HW_UNGUIDED) {
        /* The first split left out those that passed MPI_UNDEFINED, and expect nothing more. */
        struct pc_comm *willing = *result;
        error = split_unguided(willing, key, info, result);
        pc_release(willing);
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
