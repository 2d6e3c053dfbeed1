/* The calls of moc.h that every rank has, but for the collectives. */
#include "cell/protocol/checks.h"

_Static_assert(MOC_BSEND_OVERHEAD == PC_ARENA_OVERHEAD, "the two allocators are one");

/* A handle is a request's index plus one, below the low bits of its generation. */
enum { INDEX_BITS = 16, INDEX_MASK = (1 << INDEX_BITS) - 1, GENERATION_MASK = 0x7fff };

MOC_API int MOC_Abort(MOC_Comm comm, int errorcode)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Abort");
    (void)comm;
    pc_moc_fail(me, errorcode, "the program ends the job, with code %.", errorcode, 0, 0);
    pc_moc_die(me, errorcode);
    return MOC_ERR_OTHER;
}

MOC_API int MOC_Comm_rank(MOC_Comm comm, int *rank)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Comm_rank");
    int error = pc_moc_check_comm(me, comm);
    if (!error && !(error = pc_moc_check_pointer(me, rank, "rank is NULL.")))
        *rank = me->rank;
    return pc_moc_leave(me, error);
}

MOC_API int MOC_Comm_size(MOC_Comm comm, int *size)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Comm_size");
    int error = pc_moc_check_comm(me, comm);
    if (!error && !(error = pc_moc_check_pointer(me, size, "size is NULL.")))
        *size = me->world.size;
    return pc_moc_leave(me, error);
}

MOC_API int MOC_Comm_set_errhandler(MOC_Comm comm, MOC_Errhandler errhandler)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Comm_set_errhandler");
    bool known = errhandler == MOC_ERRORS_RETURN || errhandler == MOC_ERRORS_ARE_FATAL;
    int error = pc_moc_check_comm(me, comm);
    if (!error && !(error = pc_moc_require(me, known, MOC_ERR_ARG,
                                           "errhandler is %, which is none of MOC's.", errhandler)))
        me->returns_errors = errhandler == MOC_ERRORS_RETURN;
    return pc_moc_leave(me, error);
}

MOC_API double MOC_Wtime(void)
{
    return pc_moc_seconds();
}

MOC_API int MOC_Parallel_for(int count, void (*body)(int index, void *data), void *data)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Parallel_for");
    int error = pc_moc_require(me, count >= 0, MOC_ERR_COUNT,
                               "count is %, and must not be negative.", count);
    if (!error && !(error = pc_moc_require(me, body != NULL, MOC_ERR_ARG, "body is NULL.", 0)))
        error = pc_moc_require(me, !pc_moc_is_on_stack(data), MOC_ERR_ARG,
                               "data is on the stack, where the cell's other threads cannot see "
                               "it. Put it in the local store or in main memory.",
                               0);
    if (!pc_moc_leave(me, error))
        pc_moc_for_each(count, body, data);
    return error;
}

MOC_API int MOC_Send(const void *buf, int count, MOC_Datatype datatype, int dest, int tag,
                     MOC_Comm comm)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Send");
    struct pc_moc_message message;
    int error = pc_moc_check_send(me, buf, count, datatype, dest, tag, comm, &message);
    if (!error && !pc_moc_send_at_once(me, &message))
        error = pc_moc_finish(me, pc_moc_start_send(me, message, PC_MOC_STANDARD), NULL);
    return pc_moc_leave(me, error);
}

MOC_API int MOC_Ssend(const void *buf, int count, MOC_Datatype datatype, int dest, int tag,
                      MOC_Comm comm)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Ssend");
    struct pc_moc_message message;
    int error = pc_moc_check_send(me, buf, count, datatype, dest, tag, comm, &message);
    if (!error)
        error = pc_moc_finish(me, pc_moc_start_send(me, message, PC_MOC_SYNCHRONOUS), NULL);
    return pc_moc_leave(me, error);
}

MOC_API int MOC_Recv(void *buf, int count, MOC_Datatype datatype, int source, int tag,
                     MOC_Comm comm, MOC_Status *status)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Recv");
    struct pc_moc_message message;
    int error = pc_moc_check_receive(me, buf, count, datatype, source, tag, comm, &message);
    if (!error && !pc_moc_receive_at_once(me, &message, status))
        error = pc_moc_finish(me, pc_moc_start_receive(me, message), status);
    return pc_moc_leave(me, error);
}

MOC_API int MOC_Sendrecv(const void *sendbuf, int sendcount, MOC_Datatype sendtype, int dest,
                         int sendtag, void *recvbuf, int recvcount, MOC_Datatype recvtype,
                         int source, int recvtag, MOC_Comm comm, MOC_Status *status)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Sendrecv");
    struct pc_moc_message out, in;
    int error = pc_moc_check_send(me, sendbuf, sendcount, sendtype, dest, sendtag, comm, &out);
    if (error || (error = pc_moc_check_receive(me, recvbuf, recvcount, recvtype, source, recvtag,
                                               comm, &in)))
        return pc_moc_leave(me, error);
    /* The offer goes first, since starting the receive may begin a long copy. */
    struct pc_moc_request *send = pc_moc_start_send(me, out, PC_MOC_STANDARD);
    error = pc_moc_finish(me, pc_moc_start_receive(me, in), status);
    pc_moc_finish(me, send, NULL);
    return pc_moc_leave(me, error);
}

PC_NOINLINE static int check_request_left(struct pc_moc_rank *me)
{
    if (me->requests_taken >= PC_MOC_REQUESTS)
        pc_moc_advance(me, true);
    return pc_moc_require(me, me->requests_taken < PC_MOC_REQUESTS, MOC_ERR_REQUEST,
                          "the queue of requests is full: % requests and buffered messages are "
                          "pending. Complete some first.",
                          PC_MOC_REQUESTS);
}

PC_NOINLINE static int send_buffered(struct pc_moc_rank *me, struct pc_moc_message message)
{
    int error = pc_moc_require(me, me->has_buffer, MOC_ERR_BUFFER,
                               "no buffer is attached. Call MOC_Buffer_attach first.", 0);
    if (error || (error = check_request_left(me)))
        return error;
    while (pc_arena_room(&me->attached) < message.size)
        if (!me->buffered_sends || !pc_moc_advance(me, true))
            break;
    if (pc_arena_room(&me->attached) < message.size)
        return pc_moc_fail(me, MOC_ERR_BUFFER,
                           "the message has % bytes, and the attached buffer has room for % of "
                           "its %. Attach more, with MOC_BSEND_OVERHEAD for each message.",
                           message.size, pc_max(pc_arena_room(&me->attached), 0),
                           me->attached_size);
    if (!pc_moc_send_at_once(me, &message))
        pc_moc_start_send(me, message, PC_MOC_BUFFERED);
    return MOC_SUCCESS;
}

MOC_API int MOC_Bsend(const void *buf, int count, MOC_Datatype datatype, int dest, int tag,
                      MOC_Comm comm)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Bsend");
    struct pc_moc_message message;
    int error = pc_moc_check_send(me, buf, count, datatype, dest, tag, comm, &message);
    if (!error && dest != MOC_PROC_NULL)
        error = send_buffered(me, message);
    return pc_moc_leave(me, error);
}

MOC_API int MOC_Buffer_attach(void *buffer, int size)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Buffer_attach");
    struct pc_moc_message space;
    int error = pc_moc_check_running(me);
    if (error || (error = pc_moc_check_data(me, buffer, size, MOC_BYTE, &space)) ||
        (error = pc_moc_require(me, !me->has_buffer, MOC_ERR_BUFFER,
                                "a buffer of % bytes is attached already.", me->attached_size)))
        return pc_moc_leave(me, error);
    pc_arena_init(&me->attached, buffer, size);
    me->attached_space = buffer;
    me->attached_size = size;
    me->has_buffer = true;
    return pc_moc_leave(me, MOC_SUCCESS);
}

MOC_API int MOC_Buffer_detach(void *buffer_addr, int *size)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Buffer_detach");
    int error = pc_moc_check_pointer(me, buffer_addr, "buffer_addr is NULL.");
    if (error || (error = pc_moc_check_pointer(me, size, "size is NULL.")) ||
        (error = pc_moc_require(me, me->has_buffer, MOC_ERR_BUFFER, "no buffer is attached.", 0)))
        return pc_moc_leave(me, error);
    me->awaited_peer = MOC_PROC_NULL;
    while (me->buffered_sends)
        pc_moc_await(me);
    pc_moc_copy(buffer_addr, &me->attached_space, sizeof(void *));
    *size = me->attached_size;
    me->has_buffer = false;
    return pc_moc_leave(me, MOC_SUCCESS);
}

static MOC_Request handle_of(const struct pc_moc_request *request)
{
    return (request->generation & GENERATION_MASK) << INDEX_BITS | (request->index + 1);
}

/* NULL unless the user holds such a request. */
static struct pc_moc_request *request_of(struct pc_moc_rank *me, MOC_Request handle)
{
    int index = (handle & INDEX_MASK) - 1;
    if (index < 0 || index >= me->requests_made)
        return NULL;
    struct pc_moc_request *request = pc_moc_request_at(me, index);
    bool held = request->stage != PC_MOC_FREE && request->mode != PC_MOC_BUFFERED;
    return held && handle_of(request) == handle ? request : NULL;
}

MOC_API int MOC_Isend(const void *buf, int count, MOC_Datatype datatype, int dest, int tag,
                      MOC_Comm comm, MOC_Request *request)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Isend");
    struct pc_moc_message message;
    int error = pc_moc_check_send(me, buf, count, datatype, dest, tag, comm, &message);
    if (!error && !(error = pc_moc_check_pointer(me, request, "request is NULL.")) &&
        !(error = check_request_left(me)))
        *request = handle_of(pc_moc_start_send(me, message, PC_MOC_STANDARD));
    return pc_moc_leave(me, error);
}

MOC_API int MOC_Irecv(void *buf, int count, MOC_Datatype datatype, int source, int tag,
                      MOC_Comm comm, MOC_Request *request)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Irecv");
    struct pc_moc_message message;
    int error = pc_moc_check_receive(me, buf, count, datatype, source, tag, comm, &message);
    if (!error && !(error = pc_moc_check_pointer(me, request, "request is NULL.")) &&
        !(error = check_request_left(me)))
        *request = handle_of(pc_moc_start_receive(me, message));
    return pc_moc_leave(me, error);
}

static int check_handle(struct pc_moc_rank *me, const MOC_Request *handle)
{
    int error = pc_moc_check_pointer(me, handle, "request is NULL.");
    return error ? error
                 : pc_moc_require(me, *handle == MOC_REQUEST_NULL || request_of(me, *handle),
                                  MOC_ERR_REQUEST,
                                  "the request is %, which this rank does not have, or has "
                                  "completed already.",
                                  *handle);
}

static int wait_for(struct pc_moc_rank *me, MOC_Request *handle, MOC_Status *status)
{
    struct pc_moc_request *request = request_of(me, *handle);
    *handle = MOC_REQUEST_NULL;
    if (request)
        return pc_moc_finish(me, request, status);
    pc_moc_report(status, MOC_ANY_SOURCE, MOC_ANY_TAG, 0, 0);
    return MOC_SUCCESS;
}

MOC_API int MOC_Wait(MOC_Request *request, MOC_Status *status)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Wait");
    int error = check_handle(me, request);
    return pc_moc_leave(me, error ? error : wait_for(me, request, status));
}

MOC_API int MOC_Test(MOC_Request *request, int *flag, MOC_Status *status)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Test");
    int error = check_handle(me, request);
    if (error || (error = pc_moc_check_pointer(me, flag, "flag is NULL.")))
        return pc_moc_leave(me, error);
    const struct pc_moc_request *pending = request_of(me, *request);
    if (pending && pending->stage != PC_MOC_COMPLETE && !pc_moc_advance(me, false))
        pc_moc_give_way(me);
    *flag = !pending || pending->stage == PC_MOC_COMPLETE;
    return pc_moc_leave(me, *flag ? wait_for(me, request, status) : MOC_SUCCESS);
}

static int check_handles(struct pc_moc_rank *me, int count, const MOC_Request *handles)
{
    int error = MOC_SUCCESS, checked = 0;
    for (; checked < count && !(error = check_handle(me, &handles[checked])); checked++) {
        struct pc_moc_request *request = request_of(me, handles[checked]);
        if (!request)
            continue;
        if ((error = pc_moc_require(me, !request->listed, MOC_ERR_REQUEST,
                                    "requests[%] repeats an earlier request.", checked)))
            break;
        request->listed = true;
    }
    for (int i = 0; i < checked; i++) {
        struct pc_moc_request *request = request_of(me, handles[i]);
        if (request)
            request->listed = false;
    }
    return error;
}

MOC_API int MOC_Waitall(int count, MOC_Request requests[], MOC_Status statuses[])
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Waitall");
    int error = pc_moc_require(me, count >= 0, MOC_ERR_COUNT,
                               "count is %, and must not be negative.", count);
    if (error || (count && (error = pc_moc_check_pointer(me, requests, "requests is NULL."))) ||
        (error = check_handles(me, count, requests)))
        return pc_moc_leave(me, error);
    for (int i = 0; i < count && (!error || me->returns_errors); i++)
        if (wait_for(me, &requests[i], statuses ? &statuses[i] : NULL))
            error = MOC_ERR_IN_STATUS;
    return pc_moc_leave(me, error);
}

static bool describe_arrival(struct pc_moc_rank *me, int source, int tag, MOC_Status *status)
{
    if (source == MOC_PROC_NULL) {
        pc_moc_report(status, MOC_PROC_NULL, MOC_ANY_TAG, 0, 0);
        return true;
    }
    const struct pc_moc_arrival *arrival = pc_moc_find_arrival(me, source, tag);
    if (!arrival)
        return false;
    const struct pc_moc_packet *packet = &arrival->packet;
    pc_moc_report(status, packet->source, packet->tag,
                  packet->kind == PC_MOC_EAGER ? packet->length : packet->terms.size, arrival->mid);
    return true;
}

MOC_API int MOC_Probe(int source, int tag, MOC_Comm comm, MOC_Status *status)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Probe");
    int error = pc_moc_check_source(me, source, tag, comm);
    if (error)
        return pc_moc_leave(me, error);
    bool far = pc_moc_may_be_far(me, source);
    me->awaited_peer = source;
    me->awaited_tag = tag;
    me->far_requests += far;
    while (!describe_arrival(me, source, tag, status))
        pc_moc_await(me);
    me->far_requests -= far;
    return pc_moc_leave(me, MOC_SUCCESS);
}

MOC_API int MOC_Iprobe(int source, int tag, MOC_Comm comm, int *flag, MOC_Status *status)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Iprobe");
    int error = pc_moc_check_source(me, source, tag, comm);
    if (error || (error = pc_moc_check_pointer(me, flag, "flag is NULL.")))
        return pc_moc_leave(me, error);
    bool found = describe_arrival(me, source, tag, status);
    if (!found && !pc_moc_advance(me, pc_moc_may_be_far(me, source)))
        pc_moc_give_way(me);
    *flag = found || describe_arrival(me, source, tag, status);
    return pc_moc_leave(me, MOC_SUCCESS);
}

MOC_API int MOC_Get_count(const MOC_Status *status, MOC_Datatype datatype, int *count)
{
    struct pc_moc_rank *me = pc_moc_enter("MOC_Get_count");
    int error = pc_moc_check_pointer(me, status, "status is NULL.");
    if (error || (error = pc_moc_check_type(me, datatype)) ||
        (error = pc_moc_check_pointer(me, count, "count is NULL.")))
        return pc_moc_leave(me, error);
    size_t each = (size_t)pc_moc_size_of(datatype), items = status->message_size / each;
    *count = status->message_size % each || items > INT32_MAX ? MOC_UNDEFINED : (int)items;
    return pc_moc_leave(me, MOC_SUCCESS);
}
