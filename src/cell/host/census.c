#include "cell/host/census.h"

#include "base/error.h"
#include "cell/platform.h"
#include "collective/collective.h"

#include <stdio.h>

enum { RANKS_NAMED = 8 };
enum { SENT, RECEIVED, UNFINISHED, FIGURES };

static struct pc_comm *hosts;
static struct pc_request *count; /* NULL unless one is under way */
static uint64_t own[FIGURES], totals[FIGURES], last_totals[FIGURES];
static bool has_counted;
static enum pc_moc_verdict verdict;

void pc_moc_census_start(struct pc_comm *comm)
{
    hosts = comm;
    has_counted = false;
    verdict = PC_MOC_UNDECIDED;
}

enum pc_moc_verdict pc_moc_verdict(void)
{
    return verdict;
}

static uint64_t tally_at(const struct pc_moc_rank *host, int place)
{
    return place ? pc_moc_acquire(&host->world.posts[place - 1].tally, true) : pc_moc_tally(host);
}

/* Returns false unless each tally has the flag. */
static bool add_up(const struct pc_moc_rank *host, uint64_t flag)
{
    own[SENT] = own[RECEIVED] = own[UNFINISHED] = 0;
    for (int place = 0; place <= host->world.cells; place++) {
        uint64_t tally = tally_at(host, place);
        if (!(tally & flag))
            return false;
        own[SENT] += tally >> PC_MOC_COUNT_BITS & PC_MOC_COUNT_MASK;
        own[RECEIVED] += tally & PC_MOC_COUNT_MASK;
        own[UNFINISHED] += !(tally & PC_MOC_FINISHED);
    }
    return true;
}

static void begin_count(void)
{
    struct pc_data send = {own, FIGURES, pc_builtin_type(PC_UINT64_T)}, receive = send;
    receive.base = totals;
    int error = pc_allreduce(&send, &receive, pc_builtin_op(PC_SUM), hosts,
                             (struct pc_form){&count, false});
    if (error)
        pc_moc_host_die(error, pc_failure());
}

static void end_count(void)
{
    int error = pc_request_error(count);
    if (error)
        pc_moc_host_die(error, pc_failure());
    pc_release(count);
    count = NULL;
    if (has_counted && memcmp(totals, last_totals, sizeof totals) == 0 &&
        !((totals[SENT] - totals[RECEIVED]) & PC_MOC_COUNT_MASK))
        verdict = totals[UNFINISHED] ? PC_MOC_DEADLOCKED : PC_MOC_ENDED;
    memcpy(last_totals, totals, sizeof totals);
    has_counted = true;
}

bool pc_moc_census_advance(const struct pc_moc_rank *host, bool host_rests, bool due)
{
    if (count && pc_request_is_complete(count))
        end_count();
    else if (!count && !verdict && host_rests && (due || host->finished) &&
             add_up(host, due ? PC_MOC_RESTING : PC_MOC_FINISHED))
        begin_count();
    else
        return false;
    return true;
}

static void report_wait(int rank, const char *call, int peer, int tag)
{
    char whom[32] = "", which[32] = "";
    if (peer >= 0)
        snprintf(whom, sizeof whom, " for rank %d", peer);
    if (peer == MOC_ANY_SOURCE)
        snprintf(whom, sizeof whom, " for any rank");
    if (*whom && tag >= 0)
        snprintf(which, sizeof which, ", tag %d", tag);
    pc_report("deadlock: MOC rank %d waits in %s%s%s.", rank, call,
              peer == MOC_PROC_NULL ? " for its buffered messages to be received" : whom, which);
}

void pc_moc_report_deadlock(const struct pc_moc_rank *host)
{
    int waiting = !host->finished;
    if (waiting)
        report_wait(host->rank, host->call, host->awaited_peer, host->awaited_tag);
    for (int cell = 0; cell < host->world.cells; cell++) {
        const struct pc_moc_post *post = &host->world.posts[cell];
        if (!(tally_at(host, cell + 1) & PC_MOC_FINISHED) && waiting++ < RANKS_NAMED)
            report_wait(host->world.first_cell + cell, post->call, post->peer, post->tag);
    }
    if (waiting > RANKS_NAMED)
        pc_report("deadlock: %d more of this process's cells wait.", waiting - RANKS_NAMED);
}
