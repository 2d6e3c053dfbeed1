#include "launcher/profile.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "launcher/output.h"
#include "launcher/profile_report.h"
#include "launcher/trace.h"
#include "launcher/trace_file.h"

#include <stdio.h>
#include <sys/mman.h>

#define BETWEEN_BUSY_READS (1 * MILLISECONDS)
#define BETWEEN_IDLE_READS (5 * MILLISECONDS)

static bool profiled, traced;
static struct pc_list books = PC_LIST_EMPTY(books);

bool profile_start(const struct plan *plan)
{
    profiled = plan->profile;
    traced = plan->trace_path;
    return !traced || trace_start(plan->trace_path);
}

static void describe_job(struct book *book, int serial, int round)
{
    int length = serial ? sprintf(book->suffix, " of spawned job %d", serial) : 0;
    if (round)
        sprintf(book->suffix + length, " in run %d", round + 1);
}

bool profile_open_job(struct job *job, const struct launch *launch)
{
    static int tracks;
    if (!profiled && !traced)
        return true;
    size_t bytes = (size_t)launch->size * pc_ledger_bytes(launch->size);
    uint64_t offset = pc_segment_claim(&job->segment, bytes);
    char *ledgers = offset ? pc_segment_map(&job->segment, offset, bytes) : NULL;
    if (!ledgers)
        return pc_fail(false, "no room for the profile: %s", pc_failure());
    struct book *book = pc_alloc(sizeof *book + (size_t)launch->size * sizeof(struct cursor));
    book->job = job;
    book->job_id = job->segment.header->job_id;
    book->size = launch->size;
    book->first_track = tracks;
    book->ledgers = ledgers;
    describe_job(book, launch->serial, job->round);
    tracks += book->size;
    pc_list_append(&books, &book->node);
    job->segment.header->ledgers = offset;
    for (int rank = 0; traced && rank < book->size; rank++)
        ledger_of(book, rank)->traced = true;
    if (traced)
        trace_name_tracks(book);
    return true;
}

static void close_book(struct book *book)
{
    int64_t now = pc_nanoseconds();
    for (int rank = 0; rank < book->size; rank++)
        ledger_of(book, rank)->abandoned = true;
    if (traced) {
        trace_read(&books);
        trace_unfinished_calls(book, now);
    }
    if (profiled)
        report_add(book, now);
    munmap(book->ledgers, (size_t)book->size * pc_ledger_bytes(book->size));
    pc_list_remove(&book->node);
    free(book);
}

void profile_close_job(const struct job *job)
{
    for (struct pc_list *node = books.next; node != &books; node = node->next)
        if (PC_CONTAINER(node, struct book, node)->job == job) {
            close_book(PC_CONTAINER(node, struct book, node));
            return;
        }
}

int64_t profile_tick(void)
{
    static int64_t next;
    if (!traced || pc_list_is_empty(&books))
        return NEVER;
    int64_t now = pc_nanoseconds();
    if (now >= next) {
        uint64_t records = trace_read(&books);
        next = records > PC_LEDGER_RING / 2 ? now
               : records                    ? now + BETWEEN_BUSY_READS
                                            : now + BETWEEN_IDLE_READS;
    }
    return next;
}

bool profile_finish(void)
{
    for (struct pc_list *node = books.next, *next; node != &books; node = next) {
        next = node->next;
        close_book(PC_CONTAINER(node, struct book, node));
    }
    if (profiled)
        report_print();
    if (!traced || trace_file_close())
        return true;
    output_report(pc_failure());
    return false;
}
