#include "job/report.h"

#include "base/memory.h"

#include <string.h>

/* So that a report on any job fits a screen. */
enum { MOST_GROUPS = 10, MOST_RANGES = 8, MOST_MESSAGES = 3, MOST_MISSES = 4, LONGEST_CYCLE = 6 };

/* Fewer ranks than this are clearer one by one than with relative peers. */
enum { LEAST_RELATIVE = 3 };

struct report {
    FILE *out;
    const struct pc_witness *ranks;
    int size;
    pc_locator *locate;
    bool *set; /* scratch, by rank */
};

static int print_range(FILE *out, const bool *set, int size, int first)
{
    int last = first;
    while (last + 1 < size && set[last + 1])
        last++;
    fprintf(out, last > first ? "%d-%d" : "%d", first, last);
    return last;
}

/* "rank 3", or "ranks 0-2, 7". Returns how many there are. */
static int print_set(FILE *out, const bool *set, int size)
{
    int count = 0, ranges = 0, left_out = 0;
    for (int rank = 0; rank < size; rank++)
        count += set[rank];
    fputs(count == 1 ? "rank " : "ranks ", out);
    for (int rank = 0; rank < size; rank++) {
        if (set[rank] && ranges == MOST_RANGES) {
            left_out++;
        } else if (set[rank]) {
            fputs(ranges++ ? ", " : "", out);
            rank = print_range(out, set, size, rank);
        }
    }
    if (left_out)
        fprintf(out, " and %d more", left_out);
    return count;
}

/* With `self` not negative, a peer is given by its distance around the ring of ranks. */
static void print_peer(FILE *out, const struct pc_stated_message *message, int self, int size)
{
    int above = (message->peer - self + size) % size;
    if (message->peer < 0)
        fputs(message->peer == PC_STATED_ANY ? "any rank" : "a process of another job", out);
    else if (self >= 0 && above == 0)
        fputs("itself", out);
    else if (self >= 0)
        fprintf(out, "the rank %d %s it", above <= size / 2 ? above : size - above,
                above <= size / 2 ? "above" : "below");
    else if (message->peer_in_comm != message->peer)
        fprintf(out, "rank %d (there numbered %d)", message->peer, message->peer_in_comm);
    else
        fprintf(out, "rank %d", message->peer);
}

static void print_call(const struct report *report, FILE *out, const struct pc_stated_call *call)
{
    const char *line = report->locate && *call->site.module ? report->locate(&call->site) : NULL;
    const char *slash = strrchr(call->site.module, '/');
    fprintf(out, "%s%s%s", call->name, *call->subject ? " on " : "", call->subject);
    if (line)
        fprintf(out, " at %s", line);
    else if (slash)
        fprintf(out, " at %s+0x%llx", slash + 1, (unsigned long long)call->site.address);
}

static bool awaits_a_message(const struct pc_statement *statement)
{
    return (statement->counts[PC_STATED_RECEIVE] &&
            statement->messages[PC_STATED_RECEIVE][0].awaited) ||
           (statement->counts[PC_STATED_SEND] && statement->messages[PC_STATED_SEND][0].awaited);
}

/* The call that a rank's partners must make, or NULL if it is the same as its own. */
static const char *counterpart(const struct pc_statement *statement)
{
    const char *name = statement->calls[0].name;
    if (strcmp(name, "MPI_Win_start") == 0)
        return "MPI_Win_post";
    return strcmp(name, "MPI_Win_wait") == 0 ? "MPI_Win_complete" : NULL;
}

/* Marks the ranks that must make the same collective call, and are doing something else. */
static bool find_absent(const struct report *report, const struct pc_statement *statement)
{
    bool any = false;
    for (int rank = 0; rank < report->size; rank++) {
        const struct pc_statement *other = report->ranks[rank].statement;
        report->set[rank] = rank < PC_STATED_RANKS &&
                            statement->partners[rank / 8] >> rank % 8 & 1 &&
                            (!other || counterpart(statement) ||
                             strcmp(other->calls[0].name, statement->calls[0].name) != 0);
        any |= report->set[rank];
    }
    return any;
}

static void print_messages(FILE *out, const struct pc_statement *statement,
                           enum pc_stated_kind kind, int self, int size)
{
    static const char *const verbs[][2] = {
        [PC_STATED_RECEIVE] = {"with a receive pending from ", "waiting for a message from "},
        [PC_STATED_SEND] = {"with a send pending to ", "waiting to send to "}};
    for (int i = 0; i < statement->counts[kind]; i++) {
        const struct pc_stated_message *message = &statement->messages[kind][i];
        if (!message->awaited && awaits_a_message(statement))
            return;
        if (i == MOST_MESSAGES) {
            fputs("\n      and more", out);
            return;
        }
        fprintf(out, "\n      %s", verbs[kind][message->awaited]);
        print_peer(out, message, self, size);
        fprintf(out, message->tag == PC_STATED_ANY ? " with any tag" : " with tag %d",
                message->tag);
        if (strcmp(message->comm, statement->calls[0].subject) != 0)
            fprintf(out, " on %s", message->comm);
    }
}

/* All that is said of a rank, apart from its number. The caller frees it. */
static char *describe(const struct report *report, int rank, bool relative)
{
    const struct pc_statement *statement = report->ranks[rank].statement;
    char *text = NULL;
    size_t length;
    FILE *out = statement ? open_memstream(&text, &length) : NULL;
    if (!out)
        return pc_clone_string(statement ? "in MPI" : report->ranks[rank].otherwise);
    for (int i = 0; i < statement->call_count; i++) {
        fputs(i ? "\n      and, in another thread, in " : "in ", out);
        print_call(report, out, &statement->calls[i]);
    }
    if (find_absent(report, statement)) {
        fputs("\n      waiting for ", out);
        print_set(out, report->set, report->size);
        if (counterpart(statement))
            fprintf(out, " to call %s", counterpart(statement));
        else
            fputs(" to make the same call", out);
    }
    for (int i = 0; i < PC_STATED_REMARKS && *statement->remarks[i]; i++)
        fprintf(out, "\n      %s", statement->remarks[i]);
    print_messages(out, statement, PC_STATED_RECEIVE, relative ? rank : -1, report->size);
    print_messages(out, statement, PC_STATED_SEND, relative ? rank : -1, report->size);
    fclose(out);
    return text;
}

/* Marks the ranks not yet printed whose text is that of `first`, and counts them. */
static int find_alike(const struct report *report, char *const *texts, int first)
{
    int count = 0;
    for (int rank = 0; rank < report->size; rank++)
        count += report->set[rank] =
            texts[rank] && texts[first] && strcmp(texts[rank], texts[first]) == 0;
    return count;
}

static void print_group(const struct report *report, char **plain, char **relative, int first)
{
    int relatively_alike = find_alike(report, relative, first);
    char **texts = plain;
    if (relatively_alike > find_alike(report, plain, first) && relatively_alike >= LEAST_RELATIVE)
        find_alike(report, texts = relative, first);
    fputs("\n  ", report->out);
    print_set(report->out, report->set, report->size);
    fprintf(report->out, ": %s", texts[first]);
    for (int rank = 0; rank < report->size; rank++) {
        if (report->set[rank]) {
            free(plain[rank]);
            free(relative[rank]);
            plain[rank] = relative[rank] = NULL;
        }
    }
}

static void print_ranks(const struct report *report)
{
    char **plain = pc_alloc_array((size_t)report->size, sizeof *plain);
    char **relative = pc_alloc_array((size_t)report->size, sizeof *relative);
    int groups = 0, left_out = 0;
    for (int rank = 0; rank < report->size; rank++) {
        plain[rank] = describe(report, rank, false);
        relative[rank] = describe(report, rank, true);
    }
    for (int rank = 0; rank < report->size; rank++) {
        if (plain[rank] && groups++ < MOST_GROUPS)
            print_group(report, plain, relative, rank);
        left_out += plain[rank] != NULL;
        free(plain[rank]);
        free(relative[rank]);
        plain[rank] = relative[rank] = NULL;
    }
    if (left_out)
        fprintf(report->out, "\n  and %d more, in other states", left_out);
    free(plain);
    free(relative);
}

/* One of the ranks that this one waits for, or -1. */
static int blocker_of(const struct report *report, int rank)
{
    const struct pc_statement *statement = report->ranks[rank].statement;
    for (int kind = PC_STATED_RECEIVE; statement && kind <= PC_STATED_SEND; kind++)
        for (int i = 0; i < statement->counts[kind]; i++) {
            const struct pc_stated_message *message = &statement->messages[kind][i];
            if (message->awaited && message->peer >= 0 && message->peer < report->size)
                return message->peer;
        }
    if (!statement || !find_absent(report, statement))
        return -1;
    return (int)((bool *)memchr(report->set, true, (size_t)report->size) - report->set);
}

static void print_cycle_through(const struct report *report, int first)
{
    int length = 1;
    fprintf(report->out, "\n  cycle: rank %d", first);
    for (int rank = blocker_of(report, first); rank != first; rank = blocker_of(report, rank))
        if (length++ < LONGEST_CYCLE)
            fprintf(report->out, " waits for rank %d, which", rank);
    if (length > LONGEST_CYCLE)
        fprintf(report->out, ", through %d others,", length - LONGEST_CYCLE);
    fprintf(report->out, length == 1 ? " waits for itself" : " waits for rank %d", first);
}

static void print_cycle(const struct report *report)
{
    int *walks = pc_alloc_array((size_t)report->size, sizeof *walks); /* that passed each rank */
    for (int start = 0; start < report->size; start++) {
        int rank = start;
        for (; rank >= 0 && !walks[rank]; rank = blocker_of(report, rank))
            walks[rank] = start + 1;
        if (rank >= 0 && walks[rank] == start + 1) {
            print_cycle_through(report, rank);
            break;
        }
    }
    free(walks);
}

/* Prints a message that differs from a receive in exactly one thing. */
static bool print_miss(FILE *out, int rank, const struct pc_stated_message *wanted,
                       const struct pc_stated_message *sent)
{
    bool other_peer = wanted->peer != PC_STATED_ANY && wanted->peer != sent->peer;
    bool other_tag = wanted->tag != PC_STATED_ANY && wanted->tag != sent->tag;
    bool other_comm = wanted->context != sent->context;
    if (other_peer + other_tag + other_comm != 1 || sent->peer < 0 ||
        (other_peer && wanted->peer < 0))
        return false;
    fprintf(out, "\n  near miss: rank %d sent tag %d", sent->peer, sent->tag);
    if (other_tag)
        fprintf(out, "; rank %d waits for tag %d", rank, wanted->tag);
    else if (other_peer)
        fprintf(out, "; rank %d waits for it from rank %d", rank, wanted->peer);
    else
        fprintf(out, " on %s; rank %d waits for it on %s", sent->comm, rank, wanted->comm);
    return true;
}

static bool print_miss_of(FILE *out, int rank, const struct pc_statement *statement)
{
    for (int i = 0; statement && i < statement->counts[PC_STATED_RECEIVE]; i++)
        for (int j = 0; j < statement->counts[PC_STATED_UNRECEIVED]; j++)
            if (print_miss(out, rank, &statement->messages[PC_STATED_RECEIVE][i],
                           &statement->messages[PC_STATED_UNRECEIVED][j]))
                return true;
    return false;
}

static bool awaits_unbuffered_send(const struct pc_statement *statement)
{
    for (int i = 0; statement && i < statement->counts[PC_STATED_SEND]; i++) {
        const struct pc_stated_message *message = &statement->messages[PC_STATED_SEND][i];
        if (message->awaited && message->unbuffered)
            return true;
    }
    return false;
}

static void print_unbuffered(const struct report *report)
{
    bool any = false;
    for (int rank = 0; rank < report->size; rank++)
        any |= report->set[rank] = awaits_unbuffered_send(report->ranks[rank].statement);
    if (!any)
        return;
    fputs("\n  check: without --check, the send of ", report->out);
    print_set(report->out, report->set, report->size);
    fputs(" would have been buffered. MPI does not promise that:"
          "\n      a standard send may wait for its receive, and every message must be received.",
          report->out);
}

void pc_report_waits(FILE *out, const struct pc_witness *ranks, int size, pc_locator *locate)
{
    struct report report = {out, ranks, size, locate, pc_alloc_array((size_t)size, sizeof(bool))};
    print_ranks(&report);
    print_cycle(&report);
    for (int rank = 0, misses = 0; rank < size && misses < MOST_MISSES; rank++)
        misses += print_miss_of(out, rank, ranks[rank].statement);
    print_unbuffered(&report);
    free(report.set);
}
