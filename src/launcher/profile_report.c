#include "launcher/profile_report.h"

#include "base/memory.h"
#include "launcher/output.h"

#include <stdio.h>
#include <string.h>

enum { RANKS_SHOWN = 10 };

struct rank_summary {
    char name[96];
    int64_t in_calls, waited_for;

    /* The largest part of that wait. */
    int64_t worst;
    int waiter;
    char call[PC_LEDGER_NAME];
};

static struct pc_tally calls[PC_LEDGER_TALLIES];
static size_t call_count;

static struct rank_summary *ranks;
static size_t rank_count;

static int started;
static int64_t first_start = INT64_MAX, last_end, rank_time, call_time;

static void copy_name(char to[PC_LEDGER_NAME], const struct pc_tally *tally)
{
    snprintf(to, PC_LEDGER_NAME, "%.*s", PC_LEDGER_NAME - 1, tally->name);
}

static void add_tally(struct rank_summary *rank, const struct pc_tally *tally)
{
    struct pc_tally *sum = calls;
    while (sum < calls + call_count && strncmp(sum->name, tally->name, PC_LEDGER_NAME - 1) != 0)
        sum++;
    if (sum == calls + PC_LEDGER_TALLIES)
        return;
    if (sum == calls + call_count)
        copy_name(calls[call_count++].name, tally);
    sum->count += tally->count;
    sum->bytes += tally->bytes;
    sum->nanoseconds += tally->nanoseconds;
    sum->longest = pc_max(sum->longest, tally->longest);
    rank->in_calls += tally->nanoseconds;
    call_time += tally->nanoseconds;
}

static void add_calls(struct rank_summary *rank, const struct pc_ledger *ledger, int64_t end)
{
    for (int64_t i = 0; i < pc_min(ledger->tally_count, PC_LEDGER_TALLIES); i++)
        add_tally(rank, &ledger->tallies[i]);
    for (int64_t i = 0; i < pc_min(ledger->open_count, PC_LEDGER_OPEN_CALLS); i++) {
        const struct pc_record *call = &ledger->open[i];
        if (call->kind != PC_RECORD_CALL)
            continue;
        struct pc_tally unfinished = {.count = 1, .bytes = call->bytes};
        unfinished.nanoseconds = unfinished.longest = end - call->time;
        copy_name(unfinished.name, &ledger->tallies[call->tally % PC_LEDGER_TALLIES]);
        add_tally(rank, &unfinished);
    }
}

static void add_delays(struct rank_summary *job, const struct book *book, int waiter)
{
    const struct pc_ledger *ledger = ledger_of(book, waiter);
    for (int64_t i = 0; i < pc_min(ledger->delay_count, pc_ledger_most_delays(book->size)); i++) {
        struct pc_delay delay = ledger->delays[i];
        if (delay.peer < 0 || delay.peer >= book->size)
            continue;
        struct rank_summary *culprit = &job[delay.peer];
        culprit->waited_for += delay.nanoseconds;
        if (delay.nanoseconds > culprit->worst) {
            culprit->worst = delay.nanoseconds;
            culprit->waiter = waiter;
            copy_name(culprit->call, &ledger->tallies[(uint32_t)delay.tally % PC_LEDGER_TALLIES]);
        }
    }
}

/* A rank that finalized ended with its last call, and any other with its job. */
static void add_span(const struct book *book, int rank, int64_t end)
{
    const struct pc_ledger *ledger = ledger_of(book, rank);
    uint32_t state = book->job->segment.header->seats[rank].state;
    if (!ledger->began)
        return;
    if (state != PC_SEAT_ACTIVE && state != PC_SEAT_ABORTED)
        end = ledger->latest;
    started++;
    first_start = pc_min(first_start, ledger->began);
    last_end = pc_max(last_end, end);
    rank_time += end - ledger->began;
}

void report_add(const struct book *book, int64_t end)
{
    ranks = pc_resize(ranks, rank_count + (size_t)book->size, sizeof *ranks);
    struct rank_summary *job = memset(ranks + rank_count, 0, (size_t)book->size * sizeof *ranks);
    rank_count += (size_t)book->size;
    for (int rank = 0; rank < book->size; rank++) {
        snprintf(job[rank].name, sizeof job[rank].name, "%d%s", rank, book->suffix);
        add_span(book, rank, end);
        add_calls(&job[rank], ledger_of(book, rank), end);
        add_delays(job, book, rank);
    }
}

static int descending(int64_t a, int64_t b)
{
    return (a < b) - (a > b);
}

static int by_time(const void *a, const void *b)
{
    return descending(((const struct pc_tally *)a)->nanoseconds,
                      ((const struct pc_tally *)b)->nanoseconds);
}

static int by_wait(const void *a, const void *b)
{
    return descending(((const struct rank_summary *)a)->waited_for,
                      ((const struct rank_summary *)b)->waited_for);
}

static double seconds(int64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

static double percent(int64_t part, int64_t whole)
{
    return 100 * (double)part / (double)pc_max(whole, 1);
}

static void write_calls(FILE *out)
{
    int width = (int)strlen("call");
    for (size_t i = 0; i < call_count; i++)
        width = (int)pc_max(width, (int64_t)strlen(calls[i].name));
    qsort(calls, call_count, sizeof *calls, by_time);
    fprintf(out, "\n  %-*s %10s %14s %12s %6s %12s", width, "call", "count", "bytes", "seconds",
            "share", "longest");
    for (const struct pc_tally *call = calls; call < calls + call_count; call++)
        fprintf(out, "\n  %-*s %10lld %14lld %12.6f %5.1f%% %12.6f", width, call->name,
                (long long)call->count, (long long)call->bytes, seconds(call->nanoseconds),
                percent(call->nanoseconds, call_time), seconds(call->longest));
}

static void write_waits(FILE *out)
{
    int width = (int)strlen("rank");
    size_t shown = 0;
    qsort(ranks, rank_count, sizeof *ranks, by_wait);
    for (; shown < rank_count && shown < RANKS_SHOWN && ranks[shown].waited_for > 0; shown++)
        width = (int)pc_max(width, (int64_t)strlen(ranks[shown].name));
    if (!shown) {
        fputs("\n\n  No wait was put down to another rank.", out);
        return;
    }
    fputs("\n\n  The ranks that the others waited for most, in seconds:", out);
    fprintf(out, "\n  %-*s %12s %14s   %s", width, "rank", "waited for", "itself in MPI",
            "who waited longest");
    for (const struct rank_summary *rank = ranks; rank < ranks + shown; rank++)
        fprintf(out, "\n  %-*s %12.6f %14.6f   rank %d, %.6f in %s", width, rank->name,
                seconds(rank->waited_for), seconds(rank->in_calls), rank->waiter,
                seconds(rank->worst), rank->call);
}

void report_print(void)
{
    char *text = NULL;
    size_t length;
    FILE *out = started ? open_memstream(&text, &length) : NULL;
    if (!out) {
        output_report(started ? "no profile: out of memory."
                              : "no profile: no rank started MPI with Parcell's library.");
        return;
    }
    fprintf(out, "profile of %d rank%s over %.3f s, of which %.1f%% was in MPI calls.", started,
            started == 1 ? "" : "s", seconds(last_end - first_start),
            percent(call_time, rank_time));
    write_calls(out);
    write_waits(out);
    fclose(out);
    output_report(text);
    free(text);
}
