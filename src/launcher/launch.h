/* A launch is the ranks that one command line, or one spawn, starts.
 *
 * A rank's process may be the MPI program or a wrapper around it, such as a shell. Whichever
 * process asks first becomes the rank's member of the job; one that asks while that member lives
 * is told to run alone. A wrapper may run several MPI programs in turn: the ranks' first programs
 * form one job, their second ones another, and so on.
 */
#pragma once

#include "base/list.h"
#include "job/segment.h"
#include "launcher/offer.h"
#include "launcher/plan.h"

struct job {
    struct pc_list node;
    struct pc_segment segment;
    struct offer offer; /* of the segment, at the job's id */
    int round;          /* how many jobs its launch had before it */
    int neighbours;     /* the ranks of other launches, when it began */
    int arrived, departed;
};

struct rank {
    struct launch *launch;
    int number, appnum;
    pid_t child;     /* 0 once it is reaped */
    int wait_status; /* from then on */
    pid_t member;    /* 0 while it has none */
    struct job *job; /* the member's */
    int rounds;      /* how many jobs it has joined */

    /* A pipe to a member that is not the child. Each end learns when the other is closed. */
    struct watch lifeline;

    struct watch channel; /* to a process manager; see warden.h */

    /* What the last member left in its seat. */
    enum pc_seat_state state;
    int abort_status;
};

struct launch {
    struct pc_list node, jobs;
    struct offer offer;
    int serial; /* how many launches came before it */
    int size, running, rounds;
    bool adopted;            /* its ranks are no children */
    bool managed;            /* they are a process manager's, and some may be on other hosts */
    struct rank *earliest;   /* of the ranks that have ended, the one that joined fewest jobs */
    uint64_t parent_port;    /* for spawned ranks */
    struct request *spawner; /* waits until all of them have joined */
    bool called_off;         /* a spawn that failed, whose ranks no longer matter */
    struct rank ranks[];
};

extern struct pc_list launches;

/* For a rank that has a member. */
static inline struct pc_seat *seat_of(const struct rank *rank)
{
    return &rank->job->segment.header->seats[rank->number];
}

/* Starts the ranks. `spawner` is NULL for mpiexec's own command line; otherwise it gets its
 * answer once all have joined, or one has failed to. */
void launch_start(const struct plan *plan, struct request *spawner);

/* Makes a launch from a PC_VERB_ADOPT or a PC_VERB_ADOPT_HOST. */
void launch_adopt(struct request *request);

/* Takes the news that a child has ended. It need not be a rank. */
void launch_reaped(pid_t child, int wait_status);

/* Sends a signal to each rank's member if it has one, or else to its child; or to both. */
void launches_signal(int signal, bool both);
