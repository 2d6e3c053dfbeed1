#include "launcher/trace.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"
#include "launcher/trace_file.h"

#include <stdio.h>

/* The format wants microseconds. Whole numbers print much faster than a double would. */
#define TIME "%llu.%03u"
#define TIME_OF(nanoseconds) \
    (unsigned long long)(nanoseconds) / 1000, (unsigned)((unsigned long long)(nanoseconds) % 1000)

#define PLACE "\"pid\":%d,\"tid\":%d,\"ts\":" TIME
#define PLACE_OF(place) (place).track, (place).thread, TIME_OF((place).time)

struct place {
    int track, thread;
    int64_t time;
};

struct unreceived {
    struct pc_list node;
    struct place place;
    uint64_t send;
};

/* The rank whose ring is being read. */
struct reader {
    const struct pc_list *books;
    const struct book *book;
    int rank;
};

static int64_t origin;

/* Of lists of unreceived sends, oldest first and never empty. */
static struct pc_map queues;

bool trace_start(const char *path)
{
    origin = pc_nanoseconds();
    return trace_file_open(path);
}

void trace_name_tracks(const struct book *book)
{
    for (int rank = 0; rank < book->size; rank++) {
        int track = book->first_track + rank;
        trace_file_event("\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,"
                         "\"args\":{\"name\":\"rank %d%s\"}",
                         track, rank, book->suffix);
        trace_file_event("\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":%d,"
                         "\"args\":{\"sort_index\":%d}",
                         track, track);
    }
}

static struct place place_of(const struct reader *reader, const struct pc_record *record)
{
    return (struct place){reader->book->first_track + reader->rank, record->thread,
                          record->time - origin};
}

static void write_thread(const struct reader *reader, const struct pc_record *record)
{
    char name[JSON_NAME];
    trace_file_event("\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,"
                     "\"args\":{\"name\":\"%s\"}",
                     place_of(reader, record).track, record->thread,
                     json_escape(name, record->name));
}

static void write_call(const struct reader *reader, const struct pc_record *call, bool finished)
{
    const struct pc_ledger *ledger = ledger_of(reader->book, reader->rank);
    struct place place = place_of(reader, call);
    char name[JSON_NAME], wait[96] = "";
    if (call->waited)
        snprintf(wait, sizeof wait, ",\"waited_for\":%d,\"waited_us\":" TIME, call->peer,
                 TIME_OF(call->waited));
    trace_file_event("\"ph\":\"X\",\"cat\":\"call\",\"name\":\"%s\"," PLACE ",\"dur\":" TIME
                     ",\"args\":{\"bytes\":%lld%s%s}",
                     json_escape(name, ledger->tallies[call->tally % PC_LEDGER_TALLIES].name),
                     PLACE_OF(place), TIME_OF(call->duration), (long long)call->bytes, wait,
                     finished ? "" : ",\"unfinished\":true");
}

static void write_polls(const struct reader *reader, const struct pc_record *run)
{
    const struct pc_ledger *ledger = ledger_of(reader->book, reader->rank);
    struct place place = place_of(reader, run);
    char name[JSON_NAME];
    json_escape(name, run->tally < PC_MIXED_POLLS ? ledger->tallies[run->tally].name : "polling");
    trace_file_event("\"ph\":\"X\",\"cat\":\"call\",\"name\":\"%s\"," PLACE ",\"dur\":" TIME
                     ",\"args\":{\"calls\":%lld}",
                     name, PLACE_OF(place), TIME_OF(run->duration), (long long)run->polls);
}

/* A slice of one nanosecond, because an arrow must start and end in one. */
static void write_mark(const struct reader *reader, const struct pc_record *record,
                       const char *name)
{
    struct place place = place_of(reader, record);
    char comm[JSON_NAME];
    trace_file_event("\"ph\":\"X\",\"cat\":\"message\",\"name\":\"%s\"," PLACE ",\"dur\":0.001,"
                     "\"args\":{\"peer\":%d,\"tag\":%d,\"bytes\":%lld,\"comm\":\"%s\"}",
                     name, PLACE_OF(place), record->peer, record->tag, (long long)record->bytes,
                     json_escape(comm, record->name));
}

static void write_arrow(struct place from, struct place to)
{
    static unsigned long long arrows;
    arrows++;
    trace_file_event("\"ph\":\"s\",\"cat\":\"message\",\"name\":\"message\",\"id\":%llu," PLACE,
                     arrows, PLACE_OF(from));
    trace_file_event(
        "\"ph\":\"f\",\"bp\":\"e\",\"cat\":\"message\",\"name\":\"message\",\"id\":%llu," PLACE,
        arrows, PLACE_OF(to));
}

/* The same for both ends of a message. */
static uint64_t key_of(const struct reader *reader, const struct pc_record *record)
{
    uint64_t own[] = {reader->book->job_id, (uint64_t)reader->rank};
    uint64_t peer[] = {record->peer_job, (uint64_t)record->peer};
    const uint64_t *from = record->kind == PC_RECORD_RECEIVE ? peer : own;
    const uint64_t *to = from == own ? peer : own;
    uint64_t parts[] = {from[0], from[1], to[0], to[1], record->context, (uint64_t)record->tag};
    uint64_t key = 0;
    for (size_t i = 0; i < PC_COUNT_OF(parts); i++) {
        key = (key ^ parts[i]) * 0x9e3779b97f4a7c15;
        key ^= key >> 32;
    }
    return key;
}

/* A job of another mpiexec will never tell us of its receives. */
static bool is_traced(const struct pc_list *books, uint64_t job_id)
{
    for (const struct pc_list *node = books->next; node != books; node = node->next)
        if (PC_CONTAINER(node, struct book, node)->job_id == job_id)
            return true;
    return false;
}

static void take_send(const struct reader *reader, const struct pc_record *record)
{
    write_mark(reader, record, "send");
    if (!is_traced(reader->books, record->peer_job))
        return;
    uint64_t key = key_of(reader, record);
    struct pc_list *queue = pc_map_get(&queues, key);
    if (!queue) {
        pc_list_init(queue = pc_alloc(sizeof *queue));
        pc_map_put(&queues, key, queue);
    }
    struct unreceived *message = pc_alloc(sizeof *message);
    message->place = place_of(reader, record);
    message->send = record->send;
    pc_list_append(queue, &message->node);
}

static void forget(struct unreceived *message, struct pc_list *queue, uint64_t key)
{
    pc_list_remove(&message->node);
    free(message);
    if (pc_list_is_empty(queue)) {
        pc_map_remove(&queues, key);
        free(queue);
    }
}

/* Newest first, because an earlier send that is over may have had the same address. */
static void take_cancel(const struct reader *reader, const struct pc_record *record)
{
    write_mark(reader, record, "cancel");
    uint64_t key = key_of(reader, record);
    struct pc_list *queue = pc_map_get(&queues, key);
    for (struct pc_list *node = queue ? queue->previous : NULL; node != queue;
         node = node->previous)
        if (PC_CONTAINER(node, struct unreceived, node)->send == record->send) {
            forget(PC_CONTAINER(node, struct unreceived, node), queue, key);
            return;
        }
}

static void take_receive(const struct reader *reader, const struct pc_record *record)
{
    write_mark(reader, record, "receive");
    uint64_t key = key_of(reader, record);
    struct pc_list *queue = pc_map_get(&queues, key);
    if (!queue)
        return;
    struct unreceived *message = PC_CONTAINER(queue->next, struct unreceived, node);
    write_arrow(message->place, place_of(reader, record));
    forget(message, queue, key);
}

static uint64_t written_by(const struct pc_ledger *ledger)
{
    uint64_t read = ledger->read, waiting = ledger->written - read;
    return read + (waiting < PC_LEDGER_RING ? waiting : PC_LEDGER_RING);
}

/* The three passes. Each returns the number of records that it is done with. */
static uint64_t set_horizon(const struct reader *reader, struct pc_ledger *ledger,
                            struct cursor *at)
{
    (void)reader;
    at->horizon = written_by(ledger);
    return 0;
}

static uint64_t read_sends(const struct reader *reader, struct pc_ledger *ledger, struct cursor *at)
{
    for (uint64_t end = written_by(ledger); end - at->sends - 1 < PC_LEDGER_RING; at->sends++) {
        const struct pc_record *record = &ledger->ring[at->sends % PC_LEDGER_RING];
        if (record->kind == PC_RECORD_SEND)
            take_send(reader, record);
        else if (record->kind == PC_RECORD_CANCEL)
            take_cancel(reader, record);
    }
    return 0;
}

static uint64_t read_rest(const struct reader *reader, struct pc_ledger *ledger, struct cursor *at)
{
    uint64_t first = ledger->read, count = 0;
    for (; first + count != at->horizon && count < PC_LEDGER_RING; count++) {
        const struct pc_record *record = &ledger->ring[(first + count) % PC_LEDGER_RING];
        if (record->kind == PC_RECORD_THREAD)
            write_thread(reader, record);
        else if (record->kind == PC_RECORD_CALL)
            write_call(reader, record, true);
        else if (record->kind == PC_RECORD_POLLS)
            write_polls(reader, record);
        else if (record->kind == PC_RECORD_RECEIVE)
            take_receive(reader, record);
    }
    if (count)
        ledger->read = at->horizon;
    return count;
}

static uint64_t pass(const struct pc_list *books,
                     uint64_t (*visit)(const struct reader *, struct pc_ledger *, struct cursor *))
{
    uint64_t most = 0;
    for (const struct pc_list *node = books->next; node != books; node = node->next) {
        struct book *book = PC_CONTAINER(node, struct book, node);
        for (int rank = 0; rank < book->size; rank++) {
            uint64_t count = visit(&(struct reader){books, book, rank}, ledger_of(book, rank),
                                   &book->cursors[rank]);
            most = count > most ? count : most;
        }
    }
    return most;
}

/* A send is recorded before its receive can be. So once the horizons are set, a look at the rings
 * finds the send of every receive that lies before them. */
uint64_t trace_read(const struct pc_list *books)
{
    pass(books, set_horizon);
    pass(books, read_sends);
    uint64_t most = pass(books, read_rest);
    trace_file_flush();
    return most;
}

void trace_unfinished_calls(const struct book *book, int64_t end)
{
    for (int rank = 0; rank < book->size; rank++) {
        const struct pc_ledger *ledger = ledger_of(book, rank);
        for (int64_t i = 0; i < pc_min(ledger->open_count, PC_LEDGER_OPEN_CALLS); i++) {
            struct pc_record call = ledger->open[i];
            struct reader reader = {.book = book, .rank = rank};
            if (call.kind == PC_RECORD_POLLS)
                write_polls(&reader, &call);
            call.duration = pc_max(end - call.time, 0);
            if (call.kind == PC_RECORD_CALL)
                write_call(&reader, &call, false);
        }
    }
}
