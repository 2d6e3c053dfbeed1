#include "profile/profile.h"

#include "base/clock.h"
#include "base/lane.h"
#include "base/map.h"
#include "job/job.h"
#include "profile/ledger.h"

#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { REMEMBERED = 32, NAP_NANOSECONDS = 100000, POLL_GAP_NANOSECONDS = 20000 };

static struct pc_ledger *_Atomic shared_ledger;

/* Not the lane's, which is off below MPI_THREAD_MULTIPLE though any thread may make some calls. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct pc_map tallies_by_name, delays_by_cause;
static bool polls[PC_LEDGER_TALLIES];

/* For an open call, the one around it; for a free place, the next free one. */
static struct pc_record *links[PC_LEDGER_OPEN_CALLS], *free_places;

static struct news {
    int process;
    const void *subject;
} news[REMEMBERED];
static uint64_t heard;

static _Thread_local struct {
    int32_t id;
    int64_t latest;
    struct pc_record *call; /* the innermost */
    struct pc_record *run;  /* of polls, not yet in the ring */
    int unmeasured;         /* calls inside that one, for which there was no place */
} thread;

/* Returns NULL, without locking, if there is no ledger. */
static struct pc_ledger *lock_ledger(void)
{
    struct pc_ledger *ledger = shared_ledger;
    if (ledger)
        pthread_mutex_lock(&lock);
    return ledger;
}

static void unlock_ledger(void)
{
    pthread_mutex_unlock(&lock);
}

static int64_t now(void)
{
    return thread.latest = pc_max(pc_nanoseconds(), thread.latest + PC_RECORD_GAP);
}

static void copy_name(char to[PC_LEDGER_NAME], const char *from)
{
    size_t length = strnlen(from, PC_LEDGER_NAME - 1);
    memcpy(to, from, length);
    to[length] = '\0';
}

/* A rank that outruns the launcher waits for it, so nothing is lost and memory stays bounded. */
static void append(struct pc_ledger *ledger, const struct pc_record *record)
{
    if (!ledger->traced)
        return;
    uint64_t written = atomic_load_explicit(&ledger->written, memory_order_relaxed);
    while (written - atomic_load(&ledger->read) >= PC_LEDGER_RING) {
        if (ledger->abandoned)
            return;
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
    ledger->ring[written % PC_LEDGER_RING] = *record;
    /* Pairs with the launcher's load: the record, and its tally's name, are visible first. */
    atomic_store_explicit(&ledger->written, written + 1, memory_order_release);
}

static int32_t thread_id(struct pc_ledger *ledger)
{
    if (!thread.id) {
        thread.id = (int32_t)syscall(SYS_gettid);
        struct pc_record record = {.kind = PC_RECORD_THREAD, .thread = thread.id};
        prctl(PR_GET_NAME, record.name, 0, 0, 0);
        append(ledger, &record);
    }
    return thread.id;
}

static bool is_poll(const char *call)
{
    static const char *const starts[] = {"MPI_Test",     "MPI_Iprobe",   "MPI_Improbe",
                                         "MPI_Parrived", "MPI_Win_test", "MPI_Request_get_status"};
    for (size_t i = 0; i < PC_COUNT_OF(starts); i++)
        if (strncmp(call, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static uint16_t tally_of(struct pc_ledger *ledger, const char *call)
{
    struct pc_tally *tally = pc_map_get(&tallies_by_name, (uintptr_t)call);
    if (!tally) {
        tally = &ledger->tallies[ledger->tally_count++];
        copy_name(tally->name, call);
        polls[tally - ledger->tallies] = is_poll(call);
        pc_map_put(&tallies_by_name, (uintptr_t)call, tally);
    }
    return (uint16_t)(tally - ledger->tallies);
}

bool pc_profile_start(void)
{
    struct pc_segment *segment = &pc_self.job->segment;
    if (shared_ledger || !segment->header->ledgers)
        return true;
    size_t bytes = pc_ledger_bytes(pc_self.size);
    struct pc_ledger *ledger =
        pc_segment_map(segment, segment->header->ledgers + (size_t)pc_self.rank * bytes, bytes);
    if (!ledger)
        return false;
    ledger->began = ledger->latest = now();
    shared_ledger = ledger;
    pc_lane_observe();
    return true;
}

bool pc_profile_is_on(void)
{
    return shared_ledger;
}

static void open_call(struct pc_ledger *ledger, const char *name, int64_t time)
{
    if (thread.unmeasured || (!free_places && ledger->open_count == PC_LEDGER_OPEN_CALLS)) {
        thread.unmeasured++;
        return;
    }
    struct pc_record *call = free_places ? free_places : &ledger->open[ledger->open_count++];
    free_places = links[call - ledger->open];
    links[call - ledger->open] = thread.call;
    thread.call = call;
    call->tally = tally_of(ledger, name);
    call->thread = thread_id(ledger);
    call->time = time;
    call->bytes = call->waited = 0;
    /* The process may be killed between any two stores. */
    atomic_signal_fence(memory_order_release);
    call->kind = PC_RECORD_CALL;
}

static void free_place(struct pc_ledger *ledger, struct pc_record *place)
{
    place->kind = PC_RECORD_NONE;
    links[place - ledger->open] = free_places;
    free_places = place;
}

static bool extend_run(struct pc_record *run, const struct pc_record *poll)
{
    if (poll->time - (run->time + run->duration) > POLL_GAP_NANOSECONDS)
        return false;
    run->duration = poll->time + poll->duration - run->time;
    run->polls++;
    if (run->tally != poll->tally)
        run->tally = PC_MIXED_POLLS;
    return true;
}

/* A loop that tests makes millions of calls in a second, which would drown the trace. */
static void trace_call(struct pc_ledger *ledger, struct pc_record *call)
{
    bool is_outermost = !thread.call, may_join = is_outermost && polls[call->tally];
    if (may_join && thread.run && extend_run(thread.run, call)) {
        free_place(ledger, call);
        return;
    }
    if (is_outermost && thread.run) {
        append(ledger, thread.run);
        free_place(ledger, thread.run);
        thread.run = NULL;
    }
    if (may_join) {
        call->polls = 1;
        call->kind = PC_RECORD_POLLS;
        thread.run = call;
    } else {
        append(ledger, call);
        free_place(ledger, call);
    }
}

static void close_call(struct pc_ledger *ledger, int64_t time)
{
    struct pc_record *call = thread.call;
    struct pc_tally *tally = &ledger->tallies[call->tally];
    int64_t bytes = call->bytes, duration = call->duration = time - call->time;
    thread.call = links[call - ledger->open];
    /* First, because this may wait, and a call that is still open must not be in its tally. */
    if (ledger->traced)
        trace_call(ledger, call);
    else
        free_place(ledger, call);
    tally->count++;
    tally->bytes += bytes;
    tally->nanoseconds += duration;
    tally->longest = pc_max(tally->longest, duration);
    ledger->latest = pc_max(ledger->latest, time);
}

void pc_profile_enter(const char *call)
{
    struct pc_ledger *ledger = lock_ledger();
    if (!ledger)
        return;
    open_call(ledger, call, now());
    unlock_ledger();
}

void pc_profile_leave(const char *call)
{
    struct pc_ledger *ledger = lock_ledger();
    if (!ledger)
        return;
    /* The call that started MPI was entered before there was a ledger. */
    if (!thread.call && !thread.unmeasured)
        open_call(ledger, call, ledger->tally_count ? now() : ledger->began);
    if (thread.unmeasured)
        thread.unmeasured--;
    else
        close_call(ledger, now());
    unlock_ledger();
}

/* NULL in a thread of the library's own. */
static struct pc_record *current_call(void)
{
    return thread.unmeasured ? NULL : thread.call;
}

void pc_profile_buffer(int64_t bytes)
{
    struct pc_record *call = current_call();
    if (call)
        call->bytes = pc_max(call->bytes, bytes);
}

static void trace_message(struct pc_ledger *ledger, enum pc_record_kind kind,
                          struct pc_passage message, const void *send)
{
    if (!ledger->traced)
        return;
    const struct pc_comm *comm = message.comm;
    struct pc_process_name peer = pc_process_name(pc_group_process(comm->target, message.peer));
    struct pc_record record = {
        .kind = kind,
        .thread = thread_id(ledger),
        .time = now(),
        .bytes = message.bytes,
        .peer_job = peer.job_id,
        .peer = (int32_t)peer.rank,
        .tag = message.tag,
        .context =
            kind == PC_RECORD_RECEIVE ? comm->context : pc_comm_context_at(comm, message.peer),
        .send = (uintptr_t)send,
    };
    copy_name(record.name, comm->entity.name ? comm->entity.name : "");
    append(ledger, &record);
}

void pc_profile_sent(struct pc_passage message, const void *send)
{
    struct pc_ledger *ledger = lock_ledger();
    if (!ledger)
        return;
    if (current_call())
        current_call()->bytes += message.bytes;
    trace_message(ledger, PC_RECORD_SEND, message, send);
    unlock_ledger();
}

void pc_profile_cancelled(struct pc_passage message, const void *send)
{
    struct pc_ledger *ledger = lock_ledger();
    if (!ledger)
        return;
    trace_message(ledger, PC_RECORD_CANCEL, message, send);
    unlock_ledger();
}

void pc_profile_received(struct pc_passage message, const char *poster)
{
    struct pc_ledger *ledger = lock_ledger();
    if (!ledger)
        return;
    uint16_t tally = tally_of(ledger, poster);
    if (current_call() && current_call()->tally == tally)
        current_call()->bytes += message.bytes;
    else
        ledger->tallies[tally].bytes += message.bytes;
    trace_message(ledger, PC_RECORD_RECEIVE, message, NULL);
    unlock_ledger();
}

void pc_profile_heard(int process, const void *subject)
{
    if (!lock_ledger())
        return;
    news[heard++ % REMEMBERED] = (struct news){process, subject};
    unlock_ledger();
}

struct pc_timed_wait pc_profile_wait_begins(void)
{
    struct pc_timed_wait wait = {.began = pc_nanoseconds()};
    if (lock_ledger()) {
        wait.heard = heard;
        unlock_ledger();
    }
    return wait;
}

/* Returns -1 if nothing was heard during the wait. */
static int culprit_of(struct pc_timed_wait wait, bool (*is_for)(const void *, const void *),
                      const void *argument)
{
    for (uint64_t age = 1; age <= REMEMBERED && age <= heard - wait.heard; age++)
        if (is_for(news[(heard - age) % REMEMBERED].subject, argument))
            return news[(heard - age) % REMEMBERED].process;
    return heard > wait.heard ? news[(heard - 1) % REMEMBERED].process : -1;
}

static void add_delay(struct pc_ledger *ledger, int peer, uint16_t tally, int64_t nanoseconds)
{
    uint64_t cause = (uint64_t)peer * PC_LEDGER_TALLIES + tally;
    struct pc_delay *delay = pc_map_get(&delays_by_cause, cause);
    if (!delay && ledger->delay_count < pc_ledger_most_delays(pc_self.size)) {
        delay = &ledger->delays[ledger->delay_count++];
        *delay = (struct pc_delay){.peer = peer, .tally = tally};
        pc_map_put(&delays_by_cause, cause, delay);
    }
    if (delay)
        delay->nanoseconds += nanoseconds;
}

void pc_profile_wait_ends(struct pc_timed_wait wait,
                          bool (*is_for)(const void *subject, const void *argument),
                          const void *argument)
{
    struct pc_ledger *ledger = lock_ledger();
    if (!ledger)
        return;
    struct pc_record *call = current_call();
    int peer = culprit_of(wait, is_for, argument);
    int64_t waited = pc_nanoseconds() - wait.began;
    if (call && peer >= 0 && peer < pc_self.size && peer != pc_self.rank) {
        add_delay(ledger, peer, call->tally, waited);
        if (waited > call->waited) {
            call->peer = peer;
            call->waited = waited;
        }
    }
    unlock_ledger();
}
