#include "cell/platform.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lane.h"
#include "base/memory.h"
#include "cell/protocol/message.h"
#include "cell/protocol/share.h"
#include "job/cores.h"
#include "job/job.h"
#include "message/progress.h"

enum { FIRST_LOOKS = 128, NAP = 200000 /* nanoseconds */ };

struct spaced_bell {
    struct pc_bell bell;
    char space[2 * PC_CACHE_LINE];
};

_Thread_local struct pc_moc_thread pc_moc_thread;
struct pc_bell **pc_moc_bells;
unsigned pc_moc_spins;

static struct spaced_bell *cell_bells;
static bool crowded;

void pc_moc_platform_start(const struct pc_moc_world *world, int cells_on_machine)
{
    crowded =
        world->cells > pc_usable_cores() || cells_on_machine > pc_self.job->segment.header->cores;
    pc_moc_spins = crowded ? 0 : FIRST_LOOKS;
    cell_bells = pc_alloc_array((size_t)world->cells + 1, sizeof *cell_bells);
    pc_moc_bells = pc_alloc_array((size_t)world->cells + 1, sizeof *pc_moc_bells);
    pc_moc_bells[0] = pc_lane.bell;
    for (int place = 1; place <= world->cells; place++) {
        pc_moc_bells[place] = &cell_bells[place].bell;
        if (!crowded)
            pc_bell_offer_to_pay(pc_moc_bells[place]);
    }
}

void pc_moc_platform_stop(void)
{
    free(cell_bells);
    free(pc_moc_bells);
}

void pc_moc_stop_cells(const struct pc_moc_world *world)
{
    pc_moc_release(world->stop, 1, true);
    for (int place = 1; place <= world->cells; place++)
        pc_moc_wake(place);
}

void pc_moc_refuse_in_body(const char *call)
{
    pc_die("%s: called from the body of a MOC_Parallel_for, which may make no MOC call.", call);
}

/* Returns true as soon as something moves, or false when it is time to sleep. */
static bool poll_for_a_while(struct pc_moc_rank *me)
{
    struct pc_patience patience = {0};
    while (!pc_moc_advance(me, false))
        if (!pc_idle_apart(&patience, &pc_moc_thread.turns, crowded))
            return false;
    return true;
}

static void sleep_until_moved(struct pc_moc_rank *me)
{
    struct pc_bell *bell = pc_moc_bells[me->place];
    do {
        uint32_t armed = pc_bell_arm(bell);
        if (pc_moc_acquire(me->world.stop, true))
            pc_moc_halt();
        if (pc_moc_advance(me, true))
            return;
        pc_moc_rest(me);
        if (me->resting)
            pc_bell_sleep(bell, armed);
        else /* It waits for room in an inbox, which rings no bell. */
            nanosleep(&(struct timespec){.tv_nsec = NAP}, NULL);
    } while (!pc_moc_advance(me, true));
}

void pc_moc_await(struct pc_moc_rank *me)
{
    if (!me->place)
        pc_moc_host_await();
    else if (me->finished || !poll_for_a_while(me))
        sleep_until_moved(me);
}

void pc_moc_give_way(struct pc_moc_rank *me)
{
    if (!me->place)
        pc_poll();
    else if ((crowded || me->polls == 0) &&
             !pc_idle_apart(&(struct pc_patience){0}, &pc_moc_thread.turns, true))
        nanosleep(&(struct timespec){.tv_nsec = 1}, NULL);
}

/* Not pthread_exit, which loads libgcc_s and aborts the process where that is not installed. */
void pc_moc_halt(void)
{
    longjmp(*pc_moc_thread.end, 1);
}

bool pc_moc_is_on_stack(const void *address)
{
    return (uintptr_t)address - pc_moc_thread.stack_start < pc_moc_thread.stack_size;
}

bool pc_moc_is_in_main_memory(const void *address)
{
    return (uintptr_t)address - pc_moc_thread.store_start >= pc_moc_thread.store_size &&
           !pc_moc_is_on_stack(address);
}

double pc_moc_seconds(void)
{
    return (double)pc_nanoseconds() * 1e-9;
}

void pc_moc_combine(void *sums, const void *terms, int count, MOC_Datatype type, MOC_Op op)
{
    pc_moc_combine_share(sums, terms, count, type, op, 0, 1);
}

void pc_moc_for_each(int count, void (*body)(int index, void *data), void *data)
{
    struct pc_moc_rank *me = pc_moc_thread.rank;
    if (me)
        me->in_body = true;
    for (int index = 0; index < count; index++)
        body(index, data);
    if (me)
        me->in_body = false;
}
