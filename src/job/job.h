/* Who this process is, and who else there is.
 *
 * A process is a (job, rank). Inside this process it also has a number: its place in the peer
 * table, which only grows. This job's ranks come first, so there the number is the rank.
 */
#pragma once

#include "base/list.h"
#include "job/segment.h"

struct pc_job {
    struct pc_segment segment;
    int first_process; /* the number of its rank 0 */
    struct pc_list node;
};

/* A process's name as it travels between processes. */
struct pc_process_name {
    uint64_t job_id;
    int64_t rank;
};

struct pc_self {
    struct pc_job *job; /* NULL until pc_job_join */
    struct pc_seat *seat;
    int rank, size;
    int appnum;           /* which program of mpiexec's command line this is */
    int universe;         /* the ranks that a process manager has room for, or 0 */
    bool crowded;         /* the ranks on this host outnumber its cores */
    uint64_t launch;      /* the key at which its launcher listens; 0 while it has none */
    uint64_t parent_port; /* the key at which the processes that spawned it wait, or 0 */
};

PC_GLOBAL struct pc_self pc_self;

/* Finds this process's job, or makes one of a single rank if no launcher started it, and marks
 * its seat active. It waits for the other ranks only under a process manager, and only the first
 * time. Returns an MPI error class. */
int pc_job_join(void);

/* Tells the launcher that this process may now exit. It stays a member, and may join again. */
void pc_job_leave(void);

/* Whether this process is the one of its job to warn of unknown settings. Needs no job. */
bool pc_job_should_warn(void);

/* Ends the whole job, with this exit status. */
_Noreturn void pc_job_abort(int status);

/* Makes sure that pc_self.launch is set, and so that other jobs can attach this one. A process
 * that started alone starts a launcher for that. Returns an MPI error class. */
int pc_job_need_launcher(void);

/* The size of the peer table. */
int pc_process_count(void);

struct pc_job *pc_process_job(int process);
struct pc_seat *pc_process_seat(int process);
struct pc_process_name pc_process_name(int process);

/* Gives a process its number, attaching its job's segment first if that is new here.
 * Returns an MPI error class. */
int pc_process_find(struct pc_process_name name, int *process);

/* The jobs that have been attached, and not detached since. */
PC_GLOBAL struct pc_list pc_other_jobs;

/* Whether its launcher has seen all its processes end. */
bool pc_job_has_ended(const struct pc_job *job);

/* Lets go of the segment of a job that has ended. Its processes keep their numbers and names. */
void pc_job_detach(struct pc_job *job);
