#include "message/partitioned.h"

#include "base/error.h"
#include "base/memory.h"
#include "message/backlog.h"
#include "message/match.h"
#include "message/outbox.h"
#include "message/progress.h"
#include "message/protocol.h"
#include "message/stream.h"
#include "object/errhandler.h"

/* What a sender tells the receiver that it matches. */
struct greeting {
    int64_t size, id, partitions;
};

struct partition {
    struct pc_outgoing outgoing; /* the sender's */
    struct partitioned *owner;
    bool ready;
    int64_t arrived; /* the receiver's */
};

struct partitioned {
    struct pc_request request;
    struct pc_data data; /* all partitions; its type is held */
    struct pc_envelope envelope;
    int process; /* or PC_PROC_NULL */
    uint32_t id;
    int count;
    int64_t partition_bytes;
    struct partition *partitions;
    int64_t owed; /* in this round: partitions, or for the receiver bytes if there are any */

    struct greeting greeting;
    bool greeted;
    uint32_t receiver_id, stamp;
    int64_t rounds, rounds_wanted; /* that the sender has started, and the receiver */
};

static struct pc_handles by_id = PC_HANDLES(1U << 31, 7, 24);

static const struct pc_request_class *class_of(const struct pc_request *request)
{
    return request->class->original ? request->class->original : request->class;
}

static void on_partition_sent(struct pc_outgoing *outgoing)
{
    struct partitioned *send = PC_CONTAINER(outgoing, struct partition, outgoing)->owner;
    if (--send->owed == 0)
        pc_request_complete(&send->request);
}

static void send_partition(struct partitioned *send, int index)
{
    struct partition *partition = &send->partitions[index];
    partition->outgoing = (struct pc_outgoing){
        .kind = PC_PACKET_PARTITION,
        .label = {{[PC_WORD_RECEIVE] = send->receiver_id}},
        .data = &send->data,
        .offset = index * send->partition_bytes,
        .end = (index + 1) * send->partition_bytes,
        .fragment_bytes = send->partition_bytes ? pc_fragment_bytes(send->partition_bytes) : 0,
        .sent = on_partition_sent,
    };
    if (send->process == PC_PROC_NULL)
        on_partition_sent(&partition->outgoing);
    else
        pc_backlog_add(pc_linked_peer(send->process), &partition->outgoing);
}

static bool is_wanted(const struct partitioned *send)
{
    return send->process == PC_PROC_NULL || send->rounds_wanted >= send->rounds;
}

static int start_send(struct pc_request *request);

static void on_wanted(const struct pc_packet *packet)
{
    struct partitioned *send = pc_handle_find(&by_id, packet->label.word[PC_WORD_SEND]);
    if (!send)
        return;
    if (class_of(&send->request)->start != start_send || send->process != packet->process) {
        pc_packet_refuse(packet, "it wants the partitions of no send to it");
        return;
    }
    send->receiver_id = packet->label.word[PC_WORD_RECEIVE];
    if (++send->rounds_wanted != send->rounds)
        return;
    pc_hold(send);
    for (int i = 0; i < send->count; i++)
        if (send->partitions[i].ready)
            send_partition(send, i);
    pc_release(send);
}

static void clear_partitions(struct partitioned *either)
{
    for (int i = 0; i < either->count; i++)
        either->partitions[i] = (struct partition){.owner = either};
}

static int start_send(struct pc_request *request)
{
    struct partitioned *send = (struct partitioned *)request;
    clear_partitions(send);
    send->rounds++;
    send->owed = send->count;
    if (send->owed == 0)
        pc_request_complete(request);
    return 0;
}

static void ask_for_partitions(struct partitioned *receive)
{
    int64_t size = pc_data_size(&receive->data);
    receive->owed = receive->greeting.size;
    receive->request.status.bytes = pc_min(size, receive->owed);
    receive->request.status.stamp = receive->stamp;
    if (receive->owed > size) {
        pc_describe_failure("the partitioned send has %lld bytes in all, and the receive %lld.",
                            (long long)receive->owed, (long long)size);
        pc_request_fail(&receive->request, PC_ERR_TRUNCATE);
    }
    if (!receive->owed)
        receive->owed = receive->greeting.partitions;
    struct pc_label ids = {
        {[PC_WORD_SEND] = (uint32_t)receive->greeting.id, [PC_WORD_RECEIVE] = receive->id}};
    if (receive->process != PC_PROC_NULL)
        pc_post(receive->process, PC_PACKET_PARTITIONS_WANTED, ids, NULL, 0);
    if (receive->owed == 0)
        pc_request_complete(&receive->request);
}

static int start_receive(struct pc_request *request)
{
    struct partitioned *receive = (struct partitioned *)request;
    clear_partitions(receive);
    request->status.source = receive->envelope.source;
    request->status.tag = receive->envelope.tag;
    if (receive->greeted)
        ask_for_partitions(receive);
    return 0;
}

static void on_greeting(struct pc_request *request)
{
    struct partitioned *either = request->owner;
    either->greeted = true;
    either->stamp = request->status.stamp;
    if (class_of(&either->request)->start == start_receive &&
        either->request.state == PC_REQUEST_ACTIVE)
        ask_for_partitions(either);
    pc_release(either);
}

static bool is_awaited(const struct partitioned *receive, const struct pc_packet *packet)
{
    int64_t start = pc_fragment_offset(packet->label), length = (int64_t)packet->length;
    return receive && class_of(&receive->request)->start == start_receive && receive->greeted &&
           receive->process == packet->process && receive->request.state == PC_REQUEST_ACTIVE &&
           pc_max(length, 1) <= receive->owed && start >= 0 &&
           start <= receive->greeting.size - length;
}

static void on_partition(const struct pc_packet *packet)
{
    struct partitioned *receive = pc_handle_find(&by_id, packet->label.word[PC_WORD_RECEIVE]);
    if (!is_awaited(receive, packet)) {
        pc_packet_refuse(packet, "no receive awaits its partition");
        return;
    }
    int64_t start = pc_fragment_offset(packet->label), length = (int64_t)packet->length;
    int64_t end = pc_min(start + length, pc_data_size(&receive->data));
    pc_stream_write(&receive->data, start, packet->payload, length);
    for (int64_t at = start, next; at < end; at = next) {
        int64_t index = at / receive->partition_bytes;
        next = pc_min(end, (index + 1) * receive->partition_bytes);
        receive->partitions[index].arrived += next - at;
    }
    receive->owed -= pc_max(length, 1);
    if (receive->owed == 0)
        pc_request_complete(&receive->request);
}

static void destroy(struct pc_request *request)
{
    struct partitioned *either = (struct partitioned *)request;
    pc_handle_remove(&by_id, either->id);
    pc_release(either->data.type);
    free(either->partitions);
    free(either);
}

static const struct pc_request_class send_class = {.start = start_send, .destroy = destroy};
static const struct pc_request_class receive_class = {.start = start_receive, .destroy = destroy};

static int check_whole(const struct pc_data *partition, int partitions, struct pc_data *whole)
{
    int64_t bytes;
    *whole = *partition;
    if (__builtin_mul_overflow(partition->count, partitions, &whole->count) ||
        __builtin_mul_overflow(whole->count, whole->type->size, &bytes))
        return pc_fail(PC_ERR_COUNT, "%d partitions of %lld items overflow a 64-bit size.",
                       partitions, (long long)partition->count);
    if (pc_handles_are_full(&by_id))
        return pc_fail(PC_ERR_NO_MEM, "all %u partitioned requests are in use.", by_id.slots);
    return 0;
}

static int init(const struct pc_request_class *class, const struct pc_data *partition,
                int partitions, struct pc_route route, struct pc_request **request)
{
    struct pc_data whole;
    int error = check_whole(partition, partitions, &whole);
    if (error)
        return error;
    struct partition *table = calloc((size_t)partitions + 1, sizeof *table);
    if (!table)
        return pc_fail(PC_ERR_NO_MEM, "cannot allocate the state of %d partitions.", partitions);
    struct partitioned *either = pc_alloc(sizeof *either);
    bool is_null = route.rank == PC_PROC_NULL;
    *either = (struct partitioned){
        .data = whole,
        .envelope = {route.rank, is_null ? PC_ANY_TAG : route.tag},
        .process = is_null ? PC_PROC_NULL : pc_group_process(route.comm->target, route.rank),
        .id = pc_handle_add(&by_id, either),
        .count = partitions,
        .partition_bytes = pc_data_size(partition),
        .partitions = table,
    };
    *request = &either->request;
    pc_request_init(*request, class, &route.comm->entity);
    pc_hold(whole.type);

    struct pc_data greeting = pc_bytes(&either->greeting, sizeof either->greeting);
    route.channel = PC_CHANNEL_PARTITIONED;
    if (class == &send_class)
        either->greeting = (struct greeting){pc_data_size(&whole), either->id, partitions};
    struct pc_request *meeting =
        (class == &send_class ? pc_route_send : pc_route_receive)(&route, &greeting);
    pc_request_then(meeting, on_greeting, pc_hold(either));
    pc_release(meeting);
    return 0;
}

int pc_route_psend_init(const struct pc_route *route, const struct pc_data *partition,
                        int partitions, struct pc_request **request)
{
    return init(&send_class, partition, partitions, *route, request);
}

int pc_psend_init(const struct pc_data *partition, int partitions, int dest, int tag,
                  struct pc_comm *comm, struct pc_request **request)
{
    return init(&send_class, partition, partitions, pc_user_route(comm, dest, tag), request);
}

int pc_precv_init(const struct pc_data *partition, int partitions, int source, int tag,
                  struct pc_comm *comm, struct pc_request **request)
{
    return init(&receive_class, partition, partitions, pc_user_route(comm, source, tag), request);
}

static int check_partition(struct pc_request *request, const struct pc_request_class *class,
                           int index)
{
    const struct partitioned *either = (struct partitioned *)request;
    int error = 0;
    if (class_of(request) != class)
        error = pc_fail(PC_ERR_REQUEST, "request 0x%x is not a partitioned %s.",
                        request->object.handle, class == &send_class ? "send" : "receive");
    else if (index < 0 || index >= either->count)
        error = pc_fail(PC_ERR_ARG, "partition %d does not exist: the request has %d.", index,
                        either->count);
    else if (class == &send_class && request->state == PC_REQUEST_INACTIVE)
        error =
            pc_fail(PC_ERR_REQUEST, "request 0x%x has not been started.", request->object.handle);
    else if (either->partitions[index].ready)
        error = pc_fail(PC_ERR_ARG, "partition %d is marked ready already.", index);
    if (error)
        pc_blame(request->subject);
    return error;
}

int pc_pready(int partition, struct pc_request *request)
{
    struct partitioned *send = (struct partitioned *)request;
    if (class_of(request) == &send_class && !is_wanted(send))
        pc_advance();
    int error = check_partition(request, &send_class, partition);
    if (error)
        return error;
    send->partitions[partition].ready = true;
    if (is_wanted(send))
        send_partition(send, partition);
    return 0;
}

int pc_pready_range(int low, int high, struct pc_request *request)
{
    int error = check_partition(request, &send_class, high);
    for (int partition = low; partition <= high && !error; partition++)
        error = pc_pready(partition, request);
    return error;
}

int pc_pready_list(int length, const int *partitions, struct pc_request *request)
{
    int error = 0;
    for (int i = 0; i < length && !error; i++)
        error = pc_pready(partitions[i], request);
    return error;
}

static bool has_arrived(const struct partitioned *receive, int partition)
{
    return receive->request.state != PC_REQUEST_ACTIVE ||
           (receive->partition_bytes &&
            receive->partitions[partition].arrived == receive->partition_bytes);
}

int pc_parrived(struct pc_request *request, int partition, bool *flag)
{
    *flag = true;
    int error = request ? check_partition(request, &receive_class, partition) : 0;
    if (!request || error || has_arrived((struct partitioned *)request, partition))
        return error;
    pc_poll();
    *flag = has_arrived((struct partitioned *)request, partition);
    return 0;
}

void pc_partitions_start(void)
{
    pc_transport_on(PC_PACKET_PARTITIONS_WANTED, on_wanted);
    pc_transport_on(PC_PACKET_PARTITION, on_partition);
}
