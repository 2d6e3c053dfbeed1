#include "launcher/obituary.h"

#include "base/error.h"
#include "job/hosts.h"
#include "launcher/output.h"
#include "launcher/status.h"
#include "launcher/verdict.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

enum { LONGEST = 256 };

/* The rank whose member ended the run, and whose wrapper may yet tell how. */
static const struct rank *suspect;

static const char *name_of(const struct rank *rank)
{
    static char name[128];
    int length = snprintf(name, sizeof name, "rank %d", rank->number);
    if (rank->launch->managed)
        snprintf(name + length, sizeof name - (size_t)length, " on host %s", pc_this_host());
    if (rank->launch->serial)
        snprintf(name + length, sizeof name - (size_t)length, " of spawn %d", rank->launch->serial);
    return name;
}

/* Says how the child ended, and returns the exit status that a shell would give. */
static int describe_end(const struct rank *rank, char text[LONGEST])
{
    int status = rank->wait_status;
    if (WIFSIGNALED(status))
        snprintf(text, LONGEST, "%s was killed by signal %d (%s%s)", name_of(rank),
                 WTERMSIG(status), strsignal(WTERMSIG(status)),
                 WCOREDUMP(status) ? "; core dumped" : "");
    else
        snprintf(text, LONGEST, "%s exited with status %d", name_of(rank), WEXITSTATUS(status));
    return status_of(status);
}

/* Sets pc_failure(), and returns the status. */
static int describe(const struct rank *rank)
{
    char end[LONGEST];
    int status = describe_end(rank, end);
    bool unfinished = rank->rounds && rank->state != PC_SEAT_FINALIZED;
    if (rank->state == PC_SEAT_ABORTED)
        return pc_fail(rank->abort_status, "%s aborted the job with status %d.", name_of(rank),
                       rank->abort_status);
    if (rank->child || rank->launch->adopted)
        return pc_fail(unfinished, "%s ended without calling MPI_Finalize.", name_of(rank));
    if (WIFSIGNALED(rank->wait_status) && WTERMSIG(rank->wait_status) == SIGKILL)
        return pc_fail(status, "%s; running out of memory is one cause of that.", end);
    if (unfinished && !WIFSIGNALED(rank->wait_status))
        return pc_fail(status ? status : 1, "%s without calling MPI_Finalize.", end);
    return pc_fail(status, "%s.", end);
}

void obituary_for_rank(const struct rank *rank)
{
    int status = describe(rank);
    const char *text = pc_failure();
    if (!status && rank->state != PC_SEAT_ABORTED)
        return;
    if (verdict_signal() && rank->state != PC_SEAT_ABORTED) {
        /* It was asked to end. */
        if (!rank->wait_status || WIFSIGNALED(rank->wait_status))
            status = STATUS_BY_SIGNAL + verdict_signal();
        text = NULL;
    }
    /* A rank that aborts says so itself, though not which spawn it is of. */
    if ((status == STATUS_BY_SIGNAL + SIGPIPE && output_reader_left()) ||
        (rank->state == PC_SEAT_ABORTED && !rank->launch->serial))
        text = NULL;
    if (rank == suspect)
        verdict_amend(status, text);
    else if (rank->state == PC_SEAT_FINALIZED)
        verdict_note(status, text);
    else if (verdict_end(status, text))
        suspect = rank;
}

void obituary_for_absence(const struct rank *rank)
{
    char end[LONGEST];
    int status = describe_end(rank, end);
    pc_describe_failure("%s without calling MPI_Init%s, which other ranks have called.", end,
                        rank->rounds ? " in a further program" : "");
    verdict_end(status ? status : 1, verdict_signal() ? NULL : pc_failure());
}

void obituary_for_spawn(const struct rank *rank)
{
    char end[LONGEST];
    describe_end(rank, end);
    if (rank->child)
        snprintf(end, sizeof end, "%s ended", name_of(rank));
    pc_describe_failure("%s before all had called MPI_Init.", end);
}

void obituary_forget(const struct launch *launch)
{
    if (suspect && suspect->launch == launch)
        suspect = NULL;
}
