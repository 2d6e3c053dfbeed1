#include "job/job.h"

#include "base/error.h"
#include "base/lane.h"
#include "base/settings.h"
#include "job/cores.h"
#include "job/directory.h"
#include "job/foreign.h"
#include "job/link.h"
#include "job/muster.h"
#include "job/order.h"
#include "job/peers.h"
#include "job/spread.h"
#include "parcell/constants.h"

#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct pc_self pc_self;

static uint64_t nonce;
static pid_t own_pid;

/* A manager drops what it has not yet read of a job that it ends, such as the reason why. */
static void let_output_drain(int stream)
{
    enum { MOST_MILLISECONDS = 200 };
    struct stat file;
    int unread;
    if (fstat(stream, &file) != 0 || !S_ISFIFO(file.st_mode))
        return;
    for (int i = 0; i < MOST_MILLISECONDS && ioctl(stream, FIONREAD, &unread) == 0 && unread; i++)
        usleep(1000);
}

/* A forked child shares the seat's memory, but it is not the rank. */
static void mark_aborted(int status)
{
    if (own_pid != getpid())
        return;
    if (pc_self.seat) {
        pc_self.seat->exit_status = status;
        atomic_store(&pc_self.seat->state, PC_SEAT_ABORTED);
    }
    if (pc_manager) {
        let_output_drain(STDOUT_FILENO);
        let_output_drain(STDERR_FILENO);
        pc_manager->abort(status);
    }
}

static void identify(int rank)
{
    own_pid = getpid();
    pc_error_identify(rank, mark_aborted);
}

static void take_seat(struct pc_segment segment, int rank, int *hosts, struct pc_host_name *names)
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
    pc_spread_start(hosts, names);
    identify(rank);
}

static bool start_alone(void)
{
    struct pc_segment segment;
    if (!pc_settings_load(true) || !pc_segment_create(&segment, 1, pc_usable_cores()))
        return false;
    take_seat(segment, 0, NULL, NULL);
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
    take_seat(segment, rank, NULL, NULL);
    pc_self.crowded = pc_self.size + note.neighbours > segment.header->cores;
    /* Yama then lets the launcher's descendants, the other ranks, copy from this one. */
    prctl(PR_SET_PTRACER, (unsigned long)note.launcher, 0, 0, 0);
    buffer_by_line();
    return true;
}

/* From the moment that the manager knows this rank, its failure must end the others' wait. */
static bool open_and_muster(struct pc_muster *muster)
{
    *muster = (struct pc_muster){.facts = {.daemon = getppid(), .channel = -1}};
    if (!pc_manager->open(&muster->facts))
        return false;
    identify(muster->facts.rank);
    return pc_settings_load(pc_job_should_warn()) && pc_muster(muster);
}

/* A second try would find the manager in the middle of the first. */
static bool muster_once(struct pc_muster *muster)
{
    static char failure[PC_ERROR_TEXT];
    if (*failure)
        return pc_fail(false, "%s", failure);
    bool mustered = open_and_muster(muster);
    if (!mustered)
        snprintf(failure, sizeof failure, "%s", pc_failure());
    return mustered;
}

static bool join_managed(void)
{
    struct pc_muster muster;
    if (!muster_once(&muster))
        return false;
    pc_self.launch = muster.launch;
    pc_self.crowded = muster.crowded;
    pc_self.appnum = (int)pc_max(pc_variable_number(PC_APPNUM_VARIABLE, muster.facts.appnum), 0);
    take_seat(muster.segment, muster.facts.rank, muster.hosts, muster.names);
    if (muster.facts.universe > 0 || pc_spread.hosts > 1)
        pc_self.universe = (int)pc_max(muster.facts.universe, pc_self.size);
    if (muster.facts.daemon > 1) /* naming init would let every process in */
        prctl(PR_SET_PTRACER, (unsigned long)muster.facts.daemon, 0, 0, 0);
    buffer_by_line();
    return true;
}

static bool find_job(void)
{
    const char *ticket = getenv(PC_JOB_VARIABLE);
    enum pc_protocol protocol = PC_NO_PROTOCOL;
    if (!pc_manager && !pc_foreign_protocol(&protocol))
        return false;
    if (protocol)
        pc_manager = protocol == PC_PMI ? &pc_pmi : &pc_pmix;
    if (pc_manager)
        return join_managed();
    return ticket && *ticket ? join_launch(ticket) : start_alone();
}

int pc_job_join(void)
{
    if (pc_self.job ? !pc_directory_set_closed(false) : !find_job())
        return PC_ERR_OTHER;
    atomic_store(&pc_self.seat->state, PC_SEAT_ACTIVE);
    return 0;
}

void pc_job_leave(void)
{
    pc_directory_set_closed(true);
    atomic_store(&pc_self.seat->state, PC_SEAT_FINALIZED);
}

/* Where mpiexec has seen the job's command line, that has warned already. */
bool pc_job_should_warn(void)
{
    return !getenv(PC_JOB_VARIABLE) && !getenv(PC_APPNUM_VARIABLE) && pc_foreign_rank() <= 0;
}

void pc_job_abort(int status)
{
    /* Only eight bits reach the shell, and a failure must not look like success there. */
    pc_exit(status && !(status & 0xff) ? 1 : status & 0xff);
}
