#include "window/window.h"

#include "base/error.h"
#include "base/memory.h"
#include "collective/collective.h"
#include "comm/dup.h"
#include "message/progress.h"
#include "message/testimony.h"
#include "object/attribute.h"
#include "object/entity.h"
#include "window/hints.h"
#include "window/remarks.h"
#include "window/service.h"
#include "window/sharing.h"

#include <limits.h>

static void destroy(struct pc_object *object)
{
    struct pc_win *win = (struct pc_win *)object;
    pc_entity_clear(&win->entity);
    pc_release(win->comm);
    free(win->targets);
    free(win->opened_ranks);
    free(win->sharers);
    free(win);
}

/* Requests may keep the object for longer, but not its memory. */
static void close_down(struct pc_win *win)
{
    pc_service_stop(win);
    pc_win_disconnect(win);
    pc_ranges_free_all(&win->regions);
}

static int check_memory(const struct pc_win *win, int64_t unit)
{
    if (win->size < 0)
        return pc_fail(PC_ERR_SIZE, "size is %lld, and must not be negative.",
                       (long long)win->size);
    if (unit <= 0)
        return pc_fail(PC_ERR_DISP, "disp_unit is %lld, and must be positive.", (long long)unit);
    return 0;
}

static int make(int flavor, void *base, int64_t size, int64_t unit, const struct pc_info *info,
                struct pc_comm *comm, struct pc_win **result)
{
    struct pc_comm *own;
    int error = pc_comm_require_intra(comm, "comm");
    if (error || (error = pc_comm_dup_private(comm, &own)))
        return error;
    struct pc_win *win = pc_alloc(sizeof *win);
    *win = (struct pc_win){
        .base = base,
        .size = size,
        .disp_unit = unit > INT_MAX ? PC_UNDEFINED : (int)unit,
        .flavor = flavor,
        .model = PC_WIN_UNIFIED,
        .ranks = own->local->size,
        .targets = pc_alloc_array((size_t)own->local->size, sizeof *win->targets),
        .opened_ranks = pc_alloc_array((size_t)own->local->size, sizeof *win->opened_ranks),
        .comm = own,
    };
    pc_object_init(&win->entity.object, PC_KIND_WIN, destroy);
    pc_win_take_hints(win, info);
    if ((error = pc_win_connect(win, check_memory(win, unit), unit, info))) {
        close_down(win);
        pc_release(win);
        return error;
    }
    pc_add_remarks = pc_remark_on_locks;
    *result = win;
    return 0;
}

int pc_win_create(void *base, int64_t size, int64_t unit, const struct pc_info *info,
                  struct pc_comm *comm, struct pc_win **win)
{
    return make(PC_WIN_FLAVOR_CREATE, base, size, unit, info, comm, win);
}

int pc_win_create_dynamic(const struct pc_info *info, struct pc_comm *comm, struct pc_win **win)
{
    return make(PC_WIN_FLAVOR_DYNAMIC, NULL, 0, 1, info, comm, win);
}

int pc_win_allocate(int64_t size, int64_t unit, const struct pc_info *info, struct pc_comm *comm,
                    void **base, struct pc_win **win)
{
    int error = make(PC_WIN_FLAVOR_ALLOCATE, NULL, size, unit, info, comm, win);
    if (!error)
        *base = (*win)->base;
    return error;
}

int pc_win_allocate_shared(int64_t size, int64_t unit, const struct pc_info *info,
                           struct pc_comm *comm, void **base, struct pc_win **win)
{
    int error = make(PC_WIN_FLAVOR_SHARED, NULL, size, unit, info, comm, win);
    if (!error)
        *base = (*win)->base;
    return error;
}

int pc_win_free(struct pc_win *win)
{
    if (!pc_win_is_idle(win))
        return pc_win_wrong_epoch(win, "End it first.");
    int error = pc_win_require_unexposed(win);
    if (error)
        return error;
    /* The barrier comes first, because a delete callback may release the window's memory. */
    error = win->parted ? 0 : pc_barrier(win->comm, PC_BLOCKING);
    win->parted = true;
    if (error || (error = pc_attributes_delete_all(&win->entity)))
        return error;
    close_down(win);
    return 0;
}

int pc_win_require_unexposed(const struct pc_win *win)
{
    if (win->exposed)
        return pc_fail(PC_ERR_RMA_SYNC, "the window is exposed. Call MPI_Win_wait first.");
    return 0;
}

int pc_win_wrong_epoch(const struct pc_win *win, const char *wanted)
{
    static const char *const states[] = {
        [PC_EPOCH_NONE] = "no access epoch is open",
        [PC_EPOCH_MAYBE_FENCE] = "the window's last synchronisation was MPI_Win_fence",
        [PC_EPOCH_FENCE] = "operations since MPI_Win_fence have opened an epoch",
        [PC_EPOCH_START] = "an epoch of MPI_Win_start is open",
        [PC_EPOCH_LOCK] = "an epoch of MPI_Win_lock is open",
        [PC_EPOCH_LOCK_ALL] = "an epoch of MPI_Win_lock_all is open",
    };
    return pc_fail(PC_ERR_RMA_SYNC, "%s. %s", states[win->epoch], wanted);
}

void pc_win_serve(struct pc_win *win)
{
    bool stuck = false;
    if (win->calls % PC_WIN_PATIENCE == 0) {
        stuck = win->trail == win->earlier_trail;
        win->earlier_trail = win->trail;
    }
    if (stuck)
        pc_poll();
    else
        pc_advance();
}

int pc_win_get_group(const struct pc_win *win, struct pc_group **group)
{
    *group = pc_hold(win->comm->local);
    return 0;
}

static const struct pc_target *first_with_memory(const struct pc_win *win)
{
    for (int rank = 0; rank < win->ranks; rank++)
        if (win->targets[rank].direct && win->targets[rank].size > 0)
            return &win->targets[rank];
    return &win->targets[0];
}

int pc_win_shared_query(const struct pc_win *win, int rank, int64_t *size, int64_t *unit,
                        void **base)
{
    if (pc_win_is_dynamic(win))
        return pc_fail(PC_ERR_RMA_FLAVOR, "win is dynamic, so it has no memory to share.");
    const struct pc_target *target =
        rank == PC_PROC_NULL ? first_with_memory(win) : &win->targets[rank];
    *size = target->direct ? target->size : 0;
    *unit = target->unit;
    *base = target->base;
    return 0;
}

static int require_dynamic(const struct pc_win *win)
{
    if (pc_win_is_dynamic(win))
        return 0;
    return pc_fail(PC_ERR_RMA_FLAVOR, "win was not made by MPI_Win_create_dynamic.");
}

int pc_win_attach(struct pc_win *win, void *base, int64_t size)
{
    int error = require_dynamic(win);
    if (error)
        return error;
    struct pc_interval wanted = {.start = (uintptr_t)base};
    if (size < 0 || __builtin_add_overflow(wanted.start, size, &wanted.end))
        return pc_fail(PC_ERR_SIZE, "size is %lld, which is not that of any memory at %p.",
                       (long long)size, base);
    if (size == 0) {
        win->empty_regions++;
        return 0;
    }
    struct pc_interval *region = pc_clone(&wanted, sizeof wanted);
    if (pc_ranges_add(&win->regions, region))
        return 0;
    free(region);
    return pc_fail(PC_ERR_RMA_ATTACH, "the %lld bytes at %p overlap memory that is attached.",
                   (long long)size, base);
}

int pc_win_detach(struct pc_win *win, const void *base)
{
    int error = require_dynamic(win);
    if (error)
        return error;
    struct pc_interval *region = pc_ranges_find(&win->regions, (uintptr_t)base);
    if (region && region->start == (uintptr_t)base) {
        pc_ranges_remove(&win->regions, region);
        free(region);
    } else if (win->empty_regions) {
        win->empty_regions--;
    } else {
        return pc_fail(PC_ERR_BASE, "base is %p, where no attached memory begins.", base);
    }
    return 0;
}
