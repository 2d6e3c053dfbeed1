#include "launcher/watchdog.h"

#include "base/clock.h"
#include "base/memory.h"
#include "job/report.h"
#include "job/source_lines.h"
#include "launcher/launch.h"
#include "launcher/profile.h"
#include "launcher/verdict.h"

#include <unistd.h>

#define BETWEEN_SCANS (100 * MILLISECONDS)
#define TIME_TO_ANSWER (500 * MILLISECONDS)

enum { STATUS_DEADLOCK = 1 };

static bool is_in(const struct rank *rank, const struct job *job)
{
    return rank->member && rank->job == job;
}

static bool has_left(const struct rank *rank, const struct job *job)
{
    return rank->rounds > job->round && !is_in(rank, job);
}

/* Returns 0 unless each rank is stuck or gone for good. The sum changes if any of them wakes. */
static uint64_t scan(const struct launch *launch, const struct job *job)
{
    uint64_t sum = 0;
    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->size; rank++) {
        uint32_t stuck_at = is_in(rank, job) ? pc_seat_stuck_at(seat_of(rank)) : 0;
        if (!stuck_at && !has_left(rank, job))
            return 0;
        sum += stuck_at;
    }
    return sum;
}

/* A copy, because the rank may be writing its next one. NULL if it has made none. */
static struct pc_statement *read_statement(const struct rank *rank)
{
    const struct pc_seat *seat = seat_of(rank);
    struct pc_statement *statement = pc_alloc(sizeof *statement);
    if (seat->asked || !seat->statement ||
        pread(rank->job->segment.fd, statement, sizeof *statement, (off_t)seat->statement) < 0 ||
        !pc_statement_is_sound(statement)) {
        free(statement);
        return NULL;
    }
    return statement;
}

static const char *excuse(const struct rank *rank, const struct job *job)
{
    if (!pc_segment_serves(job->segment.header, rank->number))
        return "on another host";
    if (is_in(rank, job))
        return "not waiting in MPI";
    return has_left(rank, job) ? "has exited" : "has not started MPI";
}

static bool report_job(const struct launch *launch, const struct job *job, void *out)
{
    struct pc_witness *witnesses = pc_alloc_array((size_t)launch->size, sizeof *witnesses);
    for (int number = 0; number < launch->size; number++) {
        const struct rank *rank = &launch->ranks[number];
        witnesses[number].statement = is_in(rank, job) ? read_statement(rank) : NULL;
        witnesses[number].otherwise = excuse(rank, job);
    }
    if (launch->serial)
        fprintf(out, "\n  in spawned job %d:", launch->serial);
    pc_report_waits(out, witnesses, launch->size, pc_source_line);
    for (int number = 0; number < launch->size; number++)
        free((void *)witnesses[number].statement);
    free(witnesses);
    return false;
}

/* Calls `visit` for each job until it returns true. */
static bool any_job(bool (*visit)(const struct launch *, const struct job *, void *),
                    void *argument)
{
    for (struct pc_list *outer = launches.next; outer != &launches; outer = outer->next) {
        struct launch *launch = PC_CONTAINER(outer, struct launch, node);
        for (struct pc_list *inner = launch->jobs.next; inner != &launch->jobs; inner = inner->next)
            if (visit(launch, PC_CONTAINER(inner, struct job, node), argument))
                return true;
    }
    return false;
}

/* With no launch, the report is on every job. */
static char *compose(const char *headline, const struct launch *launch, const struct job *job)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return pc_clone_string(headline);
    fputs(headline, out);
    if (launch)
        report_job(launch, job, out);
    else
        any_job(report_job, out);
    fclose(out);
    return text;
}

/* One scan could see a rank asleep, and then the rank that has just woken it asleep too. */
static bool end_if_deadlocked(const struct launch *launch, const struct job *job, void *unused)
{
    (void)unused;
    uint64_t first = scan(launch, job);
    if (!first || scan(launch, job) != first)
        return false;
    char *text = compose(PC_DEADLOCK_HEADLINE, launch, job);
    verdict_end(STATUS_DEADLOCK, text);
    free(text);
    return true;
}

int64_t watchdog_tick(void)
{
    static int64_t next;
    int64_t now = pc_nanoseconds();
    if (verdict_deadline() != NEVER)
        return NEVER;
    if (now >= next) {
        any_job(end_if_deadlocked, NULL);
        next = now + BETWEEN_SCANS;
    }
    return next;
}

static bool ask(const struct launch *launch, const struct job *job, void *unused)
{
    (void)unused;
    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->size; rank++)
        if (is_in(rank, job))
            pc_seat_ask(seat_of(rank));
    return false;
}

static bool owes_an_answer(const struct launch *launch, const struct job *job, void *unused)
{
    (void)unused;
    for (const struct rank *rank = launch->ranks; rank < launch->ranks + launch->size; rank++)
        if (is_in(rank, job) && seat_of(rank)->asked)
            return true;
    return false;
}

char *watchdog_inquire(const char *headline)
{
    int64_t deadline = pc_nanoseconds() + TIME_TO_ANSWER;
    any_job(ask, NULL);
    while (any_job(owes_an_answer, NULL) && pc_nanoseconds() < deadline) {
        profile_tick(); /* a rank whose trace is backed up could not answer */
        usleep(2000);
    }
    return compose(headline, NULL, NULL);
}
