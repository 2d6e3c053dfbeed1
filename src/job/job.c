#include "job/job.h"

#include "base/error.h"
#include "base/lane.h"
#include "base/settings.h"
#include "job/cores.h"
#include "job/foreign.h"
#include "job/link.h"
#include "job/peers.h"
#include "job/spread.h"
#include "parcell/constants.h"

#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

struct pc_self pc_self;

static uint64_t nonce;

/* A forked child shares the seat's memory, but it is not the rank. */
static void mark_aborted(int status)
{
    if (!pc_self.seat || pc_self.seat->pid != getpid())
        return;
    pc_self.seat->exit_status = status;
    atomic_store(&pc_self.seat->state, PC_SEAT_ABORTED);
}

static void take_seat(struct pc_segment segment, int rank)
{
    struct pc_seat *seat = &segment.header->seats[rank];
    pc_self.job = pc_peers_add(segment);
    pc_self.seat = seat;
    pc_self.rank = rank;
    pc_self.size = segment.header->size;
    seat->pid = getpid();
    seat->nonce = nonce = pc_link_new_key();
    seat->nonce_address = (uintptr_t)&nonce;
    pc_lane.bell = &seat->bell;
    pc_spread_start(NULL);
    pc_error_identify(rank, mark_aborted);
}

static bool start_alone(void)
{
    struct pc_segment segment;
    if (!pc_settings_load(true) || !pc_segment_create(&segment, 1, pc_usable_cores()))
        return false;
    take_seat(segment, 0);
    return true;
}

/* Into a pipe, stdio would hold whole pages back, and a crash would lose them. */
static void buffer_by_line(void)
{
    bool unbuffered = __fbufsize(stdout) == 1;
    if (unbuffered || ftrylockfile(stdout) != 0)
        return;
    setvbuf(stdout, NULL, _IOLBF, 0);
    fflush(stdout);
    funlockfile(stdout);
}

static bool parse_ticket(const char *ticket, uint64_t *launch, int32_t *rank)
{
    char *end;
    *launch = strtoull(ticket, &end, 16);
    long number = *end == ':' && end[1] ? strtol(end + 1, &end, 10) : -1;
    *rank = (int32_t)number;
    return (!*end && number >= 0 && number == *rank) ||
           pc_fail(false, PC_JOB_VARIABLE "=%.40s was not set by mpiexec. Unset it.", ticket);
}

static bool join_launch(const char *ticket)
{
    struct pc_segment segment;
    uint64_t launch;
    int32_t rank;
    if (!parse_ticket(ticket, &launch, &rank))
        return false;
    struct pc_note note = {.verb = PC_VERB_JOIN, .rank = rank};
    if (!pc_link_ask(launch, &note))
        return pc_fail(false,
                       "cannot join the job of the mpiexec that " PC_JOB_VARIABLE " names: %s A "
                       "rank needs mpiexec's user and network namespace. To run alone, unset it.",
                       pc_failure());
    if (note.verb == PC_VERB_TAKEN) /* by the rank that started this program */
        return start_alone();
    if (!pc_settings_load(false)) {
        pc_note_close_files(&note);
        return false;
    }
    /* A second descriptor is the lifeline, which only has to stay open. */
    if (!pc_segment_open(&segment, note.files[0]))
        return false;
    pc_self.launch = launch;
    pc_self.parent_port = note.key;
    pc_self.appnum = note.appnum;
    take_seat(segment, rank);
    pc_self.crowded = pc_self.size + note.neighbours > segment.header->cores;
    /* Yama then lets the launcher's descendants, the other ranks, copy from this one. */
    prctl(PR_SET_PTRACER, (unsigned long)note.launcher, 0, 0, 0);
    buffer_by_line();
    return true;
}

int pc_job_join(void)
{
    if (!pc_self.job) {
        const char *ticket = getenv(PC_JOB_VARIABLE);
        if (!pc_no_foreign_launcher() || !(ticket && *ticket ? join_launch(ticket) : start_alone()))
            return PC_ERR_OTHER;
    }
    atomic_store(&pc_self.seat->state, PC_SEAT_ACTIVE);
    return 0;
}

void pc_job_leave(void)
{
    atomic_store(&pc_self.seat->state, PC_SEAT_FINALIZED);
}

void pc_job_abort(int status)
{
    /* Only eight bits reach the shell, and a failure must not look like success there. */
    pc_exit(status && !(status & 0xff) ? 1 : status & 0xff);
}
