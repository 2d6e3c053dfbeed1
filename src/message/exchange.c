#include "message/exchange.h"

#include "base/error.h"
#include "base/memory.h"
#include "message/receive.h"

struct exchange {
    struct pc_request request;
    struct pc_request *receive;
    int unfinished;
    void *copy; /* of what is sent, when the receive replaces it */
};

int pc_sendrecv(const struct pc_data *send, int dest, int send_tag, const struct pc_data *receive,
                int source, int receive_tag, struct pc_comm *comm, struct pc_status *status)
{
    struct pc_route to = pc_user_route(comm, dest, send_tag);
    if (pc_route_try_send(&to, send))
        return pc_recv(receive, source, receive_tag, comm, status);
    struct pc_route from = pc_user_route(comm, source, receive_tag);
    struct pc_request *sending = pc_route_send(&to, send);
    struct pc_request *receiving = pc_route_receive(&from, receive);
    pc_request_finish(sending, NULL);
    return pc_request_finish(receiving, status);
}

static void on_half_complete(struct pc_request *half)
{
    struct exchange *exchange = half->owner;
    if (--exchange->unfinished)
        return;
    int error = pc_request_error(exchange->receive);
    if (error)
        pc_request_fail(&exchange->request, error);
    exchange->request.status = exchange->receive->status;
    pc_request_complete(&exchange->request);
}

const struct pc_request *pc_exchange_of(const struct pc_request *request)
{
    return request->on_complete == on_half_complete ? request->owner : request;
}

static void destroy(struct pc_request *request)
{
    struct exchange *exchange = (struct exchange *)request;
    pc_release(exchange->receive);
    free(exchange->copy);
    free(exchange);
}

/* Cancelling one half would leave the other done, so neither is. */
static const struct pc_request_class class = {.cancel = pc_request_keep_going, .destroy = destroy};

struct pc_request *pc_exchange_join(struct pc_request *sending, struct pc_request *receiving,
                                    void *copy)
{
    struct exchange *exchange = pc_alloc(sizeof *exchange);
    pc_request_init(&exchange->request, &class, receiving->subject);
    pc_request_activate(&exchange->request);
    exchange->unfinished = 2;
    exchange->receive = receiving;
    exchange->copy = copy;
    pc_request_then(sending, on_half_complete, exchange);
    pc_request_then(receiving, on_half_complete, exchange);
    pc_release(sending);
    return &exchange->request;
}

int pc_isendrecv(const struct pc_data *send, int dest, int send_tag, const struct pc_data *receive,
                 int source, int receive_tag, struct pc_comm *comm, struct pc_request **request)
{
    struct pc_route to = pc_user_route(comm, dest, send_tag);
    struct pc_route from = pc_user_route(comm, source, receive_tag);
    struct pc_request *sending = pc_route_send(&to, send);
    *request = pc_exchange_join(sending, pc_route_receive(&from, receive), NULL);
    return 0;
}

int pc_exchange_copy(const struct pc_data *data, struct pc_data *copy)
{
    int64_t size = pc_data_size(data);
    *copy = pc_bytes(malloc((size_t)pc_max(size, 1)), size);
    if (!copy->base)
        return pc_fail(PC_ERR_NO_MEM, "cannot allocate %lld bytes for a copy of the message.",
                       (long long)size);
    pc_data_pack(data, 0, copy->base, size);
    return 0;
}

int pc_isendrecv_replace(const struct pc_data *data, int dest, int send_tag, int source,
                         int receive_tag, struct pc_comm *comm, struct pc_request **request)
{
    struct pc_route to = pc_user_route(comm, dest, send_tag);
    if (pc_route_try_send(&to, data))
        dest = PC_PROC_NULL;
    if (dest == PC_PROC_NULL || source == PC_PROC_NULL)
        return pc_isendrecv(data, dest, send_tag, data, source, receive_tag, comm, request);

    struct pc_data copy;
    int error = pc_exchange_copy(data, &copy);
    if (error)
        return error;
    pc_isendrecv(&copy, dest, send_tag, data, source, receive_tag, comm, request);
    ((struct exchange *)*request)->copy = copy.base;
    return 0;
}

int pc_sendrecv_replace(const struct pc_data *data, int dest, int send_tag, int source,
                        int receive_tag, struct pc_comm *comm, struct pc_status *status)
{
    struct pc_request *request;
    int error = pc_isendrecv_replace(data, dest, send_tag, source, receive_tag, comm, &request);
    return error ? error : pc_request_finish(request, status);
}
