#include "launcher/verdict.h"

#include "base/clock.h"
#include "base/memory.h"
#include "launcher/events.h"
#include "launcher/output.h"
#include "launcher/status.h"

#define LAST_WORDS (100 * MILLISECONDS)

struct failure {
    bool happened;
    int status;
    char *text;
};

static struct failure outlived, fatal;
static int interruption;
static int64_t deadline = NEVER;

static void record(struct failure *failure, int status, const char *text)
{
    free(failure->text);
    *failure = (struct failure){true, status, text ? pc_clone_string(text) : NULL};
}

void verdict_note(int status, const char *text)
{
    if (!outlived.happened && !fatal.happened)
        record(&outlived, status, text);
}

bool verdict_end(int status, const char *text)
{
    if (fatal.happened)
        return false;
    record(&fatal, status, text);
    if (!interruption)
        deadline = pc_nanoseconds() + LAST_WORDS;
    return true;
}

void verdict_amend(int status, const char *text)
{
    record(&fatal, status, text);
}

void verdict_interrupt(int signal, int64_t nanoseconds)
{
    if (!interruption)
        interruption = signal;
    deadline = pc_min(deadline, pc_nanoseconds() + nanoseconds);
}

int verdict_signal(void)
{
    return interruption;
}

int64_t verdict_deadline(void)
{
    return deadline;
}

/* A signal to the whole process group may kill a rank before we hear of it. */
static void report(const struct failure *failure)
{
    if (failure->text && !(interruption && failure->status == STATUS_BY_SIGNAL + interruption))
        output_report(failure->text);
}

int verdict_deliver(void)
{
    report(&outlived);
    report(&fatal);
    return outlived.happened ? outlived.status : fatal.status;
}
