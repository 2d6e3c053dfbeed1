#include "message/buffer.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "message/arena.h"
#include "message/lifecycle.h"
#include "message/progress.h"
#include "message/sender.h"
#include "transport/shm/inlet.h"

struct buffer {
    struct pc_attachment attachment;
    void *space;
    int64_t size;
    struct pc_arena arena;  /* unless the space is automatic */
    struct pc_list entries; /* oldest first */
    int64_t messages;
};

/* A message that is still in the buffer, or a flush that waits for those before it. */
struct entry {
    struct pc_list node;
    struct buffer *buffer;
    struct pc_request *flush;
};

static struct pc_attachment *process_buffer;

static void complete_flushes(struct buffer *buffer)
{
    while (!pc_list_is_empty(&buffer->entries)) {
        struct entry *entry = PC_CONTAINER(buffer->entries.next, struct entry, node);
        if (!entry->flush)
            return;
        pc_list_pop(&buffer->entries);
        pc_request_complete(entry->flush);
        free(entry);
    }
}

static struct entry *add_entry(struct buffer *buffer, struct pc_request *flush)
{
    struct entry *entry = pc_alloc(sizeof *entry);
    entry->buffer = buffer;
    entry->flush = flush;
    pc_list_append(&buffer->entries, &entry->node);
    return entry;
}

static void on_sent(struct pc_request *request)
{
    struct entry *entry = request->owner;
    struct buffer *buffer = entry->buffer;
    const struct pc_data *copy = &((struct pc_send *)request)->data;
    if (buffer->space == PC_AUTOMATIC)
        free(copy->base);
    else
        pc_arena_give_back(&buffer->arena, copy->base);
    buffer->messages--;
    pc_message_counters.buffered_bytes -= (uint64_t)copy->count;
    pc_list_remove(&entry->node);
    free(entry);
    complete_flushes(buffer);
}

/* Makes a send that is under way go on from a copy. `automatic` is the space, if it is that. */
static void keep_copy(struct buffer *buffer, struct pc_send *send, void *automatic)
{
    struct pc_data original = send->data;
    int64_t size = pc_data_size(&original), sent = pc_send_progress(send);
    send->data = pc_bytes(automatic, size);
    pc_hold(send->data.type);
    if (!automatic)
        pc_arena_take(&buffer->arena, size, &send->data.base);
    pc_stream_read(&original, sent, pc_offset(send->data.base, sent), size - sent);
    pc_release(original.type);
    buffer->messages++;
    pc_message_counters.buffered_bytes += (uint64_t)size;
    pc_request_then(&send->request, on_sent, add_entry(buffer, NULL));
}

static struct buffer *buffer_for(const struct pc_comm *comm)
{
    struct pc_attachment *attached = comm->attached[PC_SLOT_BUFFER];
    if (!attached && comm->session)
        attached = comm->session->buffer;
    return (struct buffer *)(attached ? attached : process_buffer);
}

static bool has_room(const struct buffer *buffer, int64_t size)
{
    return buffer && (buffer->space == PC_AUTOMATIC || size <= pc_arena_room(&buffer->arena));
}

/* Earlier messages may have left, or be able to, without this process having noticed. */
PC_COLD static int make_room(const struct pc_comm *comm, int64_t size)
{
    bool moved = true;
    const struct buffer *buffer;
    while (!has_room(buffer = buffer_for(comm), size)) {
        if (!buffer)
            return pc_fail(PC_ERR_BUFFER,
                           "the message has %lld bytes, and no buffer is attached. Call "
                           "MPI_Buffer_attach first.",
                           (long long)size);
        if (!moved || !buffer->messages)
            return pc_fail(
                PC_ERR_BUFFER,
                "the message needs %lld bytes of the attached buffer, which has room for "
                "%lld (%lld earlier messages are still in its %lld). Attach more, or "
                "attach MPI_BUFFER_AUTOMATIC.",
                (long long)size, (long long)pc_max(pc_arena_room(&buffer->arena), 0),
                (long long)buffer->messages, (long long)buffer->size);
        moved = pc_advance();
    }
    return 0;
}

/* A receiver that is waiting takes a long message as fast as the buffer would. So this goes on
 * sending until a pause has lasted for a part of what the copy would take. It runs no progress
 * hook, since one might unlock and let another thread take the buffer's room. */
static void feed_ready_receiver(struct pc_send *send, int64_t size)
{
    enum { BYTES_PER_NANOSECOND = 32, LONGEST_PAUSE = 20000 };
    if (send->offer.kind != PC_OFFER_LONG || pc_outgoing_is_waiting(&send->head))
        return;
    int64_t pause = pc_min(size / BYTES_PER_NANOSECOND, LONGEST_PAUSE), since = pc_nanoseconds();
    while (!pc_request_is_complete(&send->request) && pc_nanoseconds() - since < pause) {
        uint64_t tail = send->peer->link.tail;
        pc_transport_poll(true);
        pc_backlog_advance(send->peer);
        if (send->peer->link.tail != tail)
            since = pc_nanoseconds();
    }
}

/* Only what cannot go to the receiver at once is copied. */
static int send_through(struct buffer *buffer, const struct pc_route *route,
                        const struct pc_data *data)
{
    int64_t size = pc_data_size(data);
    void *automatic = NULL;
    if (buffer->space == PC_AUTOMATIC && !(automatic = malloc((size_t)pc_max(size, 1))))
        return pc_fail(PC_ERR_NO_MEM, "cannot allocate %lld bytes to buffer the message.",
                       (long long)size);
    struct pc_send *send = pc_send_start(route, data, PC_SEND_BUFFERED);
    if (!pc_request_is_complete(&send->request) && !pc_self.crowded && !send->peer->wire)
        feed_ready_receiver(send, size);
    if (pc_request_is_complete(&send->request))
        free(automatic);
    else
        keep_copy(buffer, send, automatic);
    pc_release(send);
    return 0;
}

int pc_route_bsend(const struct pc_route *route, const struct pc_data *data)
{
    const struct pc_comm *comm = route->comm;
    if (route->rank == PC_PROC_NULL)
        return 0;
    int error =
        has_room(buffer_for(comm), pc_data_size(data)) ? 0 : make_room(comm, pc_data_size(data));
    if (error || pc_send_short(route, data))
        return error;
    return send_through(buffer_for(comm), route, data);
}

int pc_bsend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm)
{
    struct pc_route route = pc_user_route(comm, dest, tag);
    pc_backlogs_nudge();
    return pc_route_bsend(&route, data);
}

int pc_ibsend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
              struct pc_request **request)
{
    int error = pc_bsend(data, dest, tag, comm);
    if (error)
        return error;
    *request = pc_request_done(&comm->entity);
    return 0;
}

static int start_persistent(struct pc_request *request)
{
    struct pc_send *send = (struct pc_send *)request;
    int error = pc_route_bsend(&send->route, &send->data);
    if (!error)
        pc_request_complete(request);
    return error;
}

int pc_bsend_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                  struct pc_request **request)
{
    static const struct pc_request_class class = {
        .start = start_persistent, .cancel = pc_request_keep_going, .destroy = pc_send_destroy};
    struct pc_route route = pc_user_route(comm, dest, tag);
    *request = &pc_send_new(&class, &route, data, PC_SEND_BUFFERED)->request;
    return 0;
}

/* It is empty by then: each message in it holds its communicator, and so its session. */
static void destroy_buffer(struct pc_attachment *attachment)
{
    free(attachment);
}

static int attach(struct pc_attachment **slot, void *space, int64_t size)
{
    if (*slot)
        return pc_fail(PC_ERR_BUFFER, "a buffer is attached already. Detach it first.");
    if (space == PC_AUTOMATIC)
        size = 0;
    if (size < 0)
        return pc_fail(PC_ERR_ARG, "size is %lld, and must not be negative.", (long long)size);
    if (!space && size > 0)
        return pc_fail(PC_ERR_BUFFER, "buffer is NULL, and size is %lld.", (long long)size);
    struct buffer *buffer = pc_alloc(sizeof *buffer);
    buffer->attachment.destroy = destroy_buffer;
    buffer->space = space;
    buffer->size = size;
    pc_arena_init(&buffer->arena, space, size);
    pc_list_init(&buffer->entries);
    *slot = &buffer->attachment;
    return 0;
}

static struct pc_request *start_flush(struct pc_attachment *attached, struct pc_entity *subject)
{
    struct buffer *buffer = (struct buffer *)attached;
    struct pc_request *request = pc_request_new(subject);
    if (buffer && buffer->messages)
        add_entry(buffer, request);
    else
        pc_request_complete(request);
    return request;
}

static int flush(struct pc_attachment *attached)
{
    return pc_request_finish(start_flush(attached, NULL), NULL);
}

static int detach(struct pc_attachment **slot, void **space, int64_t *size)
{
    struct buffer *buffer = (struct buffer *)*slot;
    *space = buffer ? buffer->space : NULL;
    *size = buffer ? buffer->size : 0;
    *slot = NULL;
    flush((struct pc_attachment *)buffer);
    free(buffer);
    return 0;
}

void pc_buffer_drop(struct pc_attachment **slot)
{
    if (*slot)
        detach(slot, &(void *){NULL}, &(int64_t){0});
}

void pc_process_buffer_drop(void)
{
    pc_buffer_drop(&process_buffer);
}

int pc_buffer_attach(void *space, int64_t size)
{
    return attach(&process_buffer, space, size);
}

int pc_buffer_detach(void **space, int64_t *size)
{
    return detach(&process_buffer, space, size);
}

int pc_buffer_flush(void)
{
    return flush(process_buffer);
}

int pc_buffer_iflush(struct pc_request **request)
{
    *request = start_flush(process_buffer, NULL);
    return 0;
}

int pc_comm_attach_buffer(struct pc_comm *comm, void *space, int64_t size)
{
    return attach(&comm->attached[PC_SLOT_BUFFER], space, size);
}

int pc_comm_detach_buffer(struct pc_comm *comm, void **space, int64_t *size)
{
    return detach(&comm->attached[PC_SLOT_BUFFER], space, size);
}

int pc_comm_flush_buffer(struct pc_comm *comm)
{
    return flush(comm->attached[PC_SLOT_BUFFER]);
}

int pc_comm_iflush_buffer(struct pc_comm *comm, struct pc_request **request)
{
    *request = start_flush(comm->attached[PC_SLOT_BUFFER], &comm->entity);
    return 0;
}

int pc_session_attach_buffer(struct pc_session *session, void *space, int64_t size)
{
    return attach(&session->buffer, space, size);
}

int pc_session_detach_buffer(struct pc_session *session, void **space, int64_t *size)
{
    return detach(&session->buffer, space, size);
}

int pc_session_flush_buffer(struct pc_session *session)
{
    return flush(session->buffer);
}

int pc_session_iflush_buffer(struct pc_session *session, struct pc_request **request)
{
    *request = start_flush(session->buffer, &session->entity);
    return 0;
}
