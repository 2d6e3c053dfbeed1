#include "launcher/warden.h"

#include "base/clock.h"
#include "job/foreign.h"
#include "job/pmi_wire.h"
#include "launcher/verdict.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPORT_MICROSECONDS = 200000 }; /* for a report to reach the user */
enum { SCANCEL_SECONDS = 5 };

static int orphaned_channel = -1; /* of the first rank that failed */
static bool has_exited;           /* that rank, so no signal killed it */
static bool has_reported;

static bool is_slurm(void)
{
    return getenv("PMI_JOBID");
}

static void channel_closed(struct watch *watch)
{
    struct rank *rank = PC_CONTAINER(watch, struct rank, channel);
    watch_close(watch);
    if (seat_of(rank)->state == PC_SEAT_ACTIVE)
        verdict_end(1, "the launcher's daemon has gone.");
}

void warden_hold_channel(struct rank *rank, int channel)
{
    rank->channel = (struct watch){.fd = channel, .ready = channel_closed};
    if (!is_slurm()) /* Hydra may kill the group that we share with a rank before we can speak */
        setsid();
    if (descriptor_is_spare(channel))
        watch_start(&rank->channel, EPOLLRDHUP);
    else
        watch_close(&rank->channel);
}

void warden_release_channel(struct rank *rank)
{
    if (rank->channel.fd < 0)
        return;
    watch_stop(&rank->channel);
    if (rank->state == PC_SEAT_FINALIZED) { /* in case it has skipped its exit handlers */
        pc_pmi_say_finalize(rank->channel.fd);
    } else if (orphaned_channel < 0 && !has_reported) {
        orphaned_channel = dup(rank->channel.fd);
        has_exited = seat_of(rank)->is_exiting;
    }
    watch_close(&rank->channel);
}

static int any_channel(void)
{
    for (struct pc_list *node = launches.next; node != &launches; node = node->next) {
        struct launch *launch = PC_CONTAINER(node, struct launch, node);
        for (struct rank *rank = launch->ranks; rank < launch->ranks + launch->size; rank++)
            if (rank->channel.fd >= 0)
                return rank->channel.fd;
    }
    return orphaned_channel;
}

/* The manager has this long to act. */
static void await_killing(void)
{
    int64_t deadline = pc_nanoseconds() + 1000 * MILLISECONDS;
    while (!pc_list_is_empty(&launches) && pc_nanoseconds() < deadline)
        events_wait(deadline);
}

/* Slurm's PMIx plug-in lets a step run on without one of its tasks, and only a rank could abort
 * through that. */
static void cancel_slurm_step(void)
{
    char *step = (char *)pc_slurm_pmix_step();
    char *command[] = {"scancel", "--signal=KILL", "--", step, NULL};
    pid_t child;
    if (!step || posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0)
        return;
    for (int i = 0; i < SCANCEL_SECONDS * 100 && waitpid(child, NULL, WNOHANG) == 0; i++)
        usleep(10000);
}

void warden_end_job(int status)
{
    usleep(REPORT_MICROSECONDS);
    has_reported = true;
    /* Hydra then tells by which signal the rank died, which is hidden from us. An exit it may
     * overlook, so that must leave a channel on which to abort. */
    if (orphaned_channel >= 0 && !is_slurm() &&
        !(has_exited && any_channel() == orphaned_channel)) {
        close(orphaned_channel);
        orphaned_channel = -1;
        await_killing();
    }
    if (any_channel() >= 0) {
        pc_pmi_say_abort(any_channel(), status);
        await_killing();
    } else {
        cancel_slurm_step();
    }
}
