/* The launcher's half of --profile and --trace: it gives each job ledgers, and reads them.
 *
 * Without those options, none of this does anything. A ledger lies in memory that a faulty program
 * may have overwritten, so no index or name in it is trusted.
 */
#pragma once

#include "launcher/launch.h"
#include "profile/ledger.h"

/* One job's ledgers. */
struct book {
    struct pc_list node;
    const struct job *job;
    uint64_t job_id;
    int size;
    int first_track; /* the ranks of the jobs before it */
    char suffix[64]; /* tells its ranks from theirs; empty in the first job */
    char *ledgers;
    struct cursor {
        uint64_t sends, horizon;
    } cursors[]; /* the trace's places in each rank's ring */
};

static inline struct pc_ledger *ledger_of(const struct book *book, int rank)
{
    return (struct pc_ledger *)(void *)(book->ledgers + (size_t)rank * pc_ledger_bytes(book->size));
}

/* Before the job starts. These two return false with pc_failure() set. */
bool profile_start(const struct plan *plan);

/* Before any rank has joined the job. */
bool profile_open_job(struct job *job, const struct launch *launch);

/* After all have left it. */
void profile_close_job(const struct job *job);

/* Moves records into the trace. Returns when to call it again, or NEVER. */
int64_t profile_tick(void);

/* Once the ranks are dead: ends the trace and queues the report. False if the trace is cut. */
bool profile_finish(void);
