#include "cell/host/service.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lane.h"
#include "base/thread.h"
#include "cell/host/census.h"
#include "cell/host/relay.h"
#include "cell/protocol/message.h"
#include "collective/collective.h"
#include "job/job.h"
#include "job/spread.h"
#include "message/progress.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* In nanoseconds. */
enum { TICK = 1000000, STAYS_AWAKE = 200000, BETWEEN_COUNTS = 100000000, GRACE = 1000000000 };

static struct pc_moc_rank *host;
static const struct pc_moc_layout *running; /* NULL without cells */
static struct pc_comm *hosts;
static bool host_rests; /* it waits, and nothing has moved at its rank since it began to */

/* The thread that is in the back end for as long as the cells live. */
static pthread_t runner;
static atomic_bool run_is_over;
static char run_trouble[PC_MOC_TEXT];

/* The thread that stands in for a host that computes or sleeps. A GPU can ring no bell, so it
 * wakes by the clock. */
static pthread_t deputy;
static atomic_bool dismissed, hook_has_run, count_is_due;

static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = TICK}, NULL);
}

/* A cell that computes does not see the flag, and ends with the process. */
static void stop_within_grace(void)
{
    pc_moc_stop_cells(&running->world);
    int64_t deadline = pc_nanoseconds() + GRACE;
    while (running->world.cells && !run_is_over && pc_nanoseconds() < deadline)
        nap();
}

void pc_moc_host_die(int status, const char *text)
{
    pc_report("%s", text);
    if (running)
        stop_within_grace();
    pc_job_abort(status);
}

/* For a program that exits with live cells, whose kernel the CUDA runtime might wait for. */
static void stop_at_exit(void)
{
    dismissed = true;
    if (running && pc_self.seat->pid == getpid())
        pc_moc_stop_cells(&running->world);
}

static bool advance(void)
{
    bool was_over = run_is_over, moved = pc_moc_relay_advance(host);
    if (pc_moc_advance(host, true)) {
        host_rests = false;
        moved = true;
    }
    /* If a cell ended with an error, its own words have ended the job just now. */
    if (pc_unlikely(was_over) && !dismissed)
        pc_moc_host_die(MOC_ERR_OTHER,
                        *run_trouble ? run_trouble : "the cells have ended without returning.");
    atomic_store_explicit(&hook_has_run, true, memory_order_relaxed);
    bool due = count_is_due && atomic_exchange(&count_is_due, false);
    return pc_moc_census_advance(host, host_rests, due) || moved;
}

static struct pc_hook hook = {.advance = advance};

static bool is_stirred(void *unused)
{
    (void)unused;
    return !host_rests || pc_moc_verdict();
}

void pc_moc_host_await(void)
{
    host_rests = true;
    pc_wait_until(is_stirred, NULL);
    host_rests = false;
    if (pc_moc_verdict() != PC_MOC_DEADLOCKED)
        return;
    pc_moc_report_deadlock(host);
    /* The first process to exit takes the others with it. */
    pc_barrier(hosts, PC_BLOCKING);
    pc_moc_host_die(MOC_ERR_OTHER, "deadlock: every MOC rank waits or has finished, and no "
                                   "message is under way.");
}

static void work_while_there_is_any(void)
{
    for (int64_t last_move = 0; !dismissed; sched_yield()) {
        pc_lock();
        if (pc_advance()) {
            pc_unlock();
            last_move = pc_nanoseconds();
        } else {
            pc_unlock_quietly();
        }
        if (pc_nanoseconds() - last_move > STAYS_AWAKE)
            break;
    }
    hook_has_run = false;
}

static void *stand_in(void *unused)
{
    for (int64_t last_count = pc_nanoseconds(); !dismissed; nap()) {
        if (pc_nanoseconds() - last_count > BETWEEN_COUNTS) {
            count_is_due = true;
            last_count = pc_nanoseconds();
        }
        if (!atomic_exchange(&hook_has_run, false))
            work_while_there_is_any();
    }
    return unused;
}

static void *run_cells(void *program)
{
    running->backend->run(program, &running->world, run_trouble);
    run_is_over = true;
    return NULL;
}

static int cells_on_this_machine(const struct pc_comm *comm, const int *cells)
{
    int count = 0;
    for (int rank = 0; rank < comm->local->size; rank++)
        if (pc_process_host(pc_group_process(comm->local, rank)) == pc_spread.host)
            count += cells[rank];
    return count;
}

void pc_moc_service_start(struct pc_moc_rank *rank, const struct pc_moc_layout *layout,
                          const void *program, struct pc_comm *comm, const int *cells)
{
    static bool stops_at_exit;
    if (!stops_at_exit)
        stops_at_exit = atexit(stop_at_exit) == 0;
    host = rank;
    running = layout;
    hosts = comm;
    run_is_over = false;
    dismissed = false;
    pc_moc_platform_start(&layout->world, cells_on_this_machine(comm, cells));
    pc_moc_relay_start(comm, cells);
    pc_moc_census_start(comm);
    pc_hook_enable(&hook);
    pc_outside_work_begin();
    if (!pc_thread_start(&deputy, stand_in, NULL) ||
        (layout->world.cells && !pc_thread_start(&runner, run_cells, (void *)program)))
        pc_moc_host_die(MOC_ERR_OTHER, pc_failure());
}

void pc_moc_service_stop(void)
{
    while (pc_moc_verdict() != PC_MOC_ENDED)
        pc_moc_host_await();
    pc_hook_disable(&hook);
    dismissed = true;
    pc_moc_stop_cells(&running->world);
    pc_unlock();
    pc_thread_join(deputy);
    if (running->world.cells)
        pc_thread_join(runner);
    pc_lock();
    if (*run_trouble)
        pc_moc_host_die(MOC_ERR_OTHER, run_trouble);
    running = NULL;
    pc_moc_relay_stop();
    pc_moc_platform_stop();
    pc_outside_work_end();
}
