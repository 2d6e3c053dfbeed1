#include "cell/host/relay.h"

#include "base/memory.h"
#include "cell/protocol/inbox.h"
#include "message/route.h"
#include "transport/packet.h"

enum { ARRIVALS_PER_TURN = 64 };

/* A packet as it travels, with its payload behind it unless that is inline. */
struct parcel {
    struct pc_list node;
    struct pc_moc_packet packet;
    char payload[];
};

/* What waits for room in one place's inbox. */
struct queue {
    struct pc_list node; /* in `stalled`, unless it is empty */
    struct pc_list parcels;
};

static struct pc_comm *hosts;
static int *first_cells; /* the rank of each host's */
static struct queue *queues;
static struct pc_list stalled = PC_LIST_EMPTY(stalled);
static struct parcel *landing;
static struct pc_request *receive;

static size_t payload_size(const struct pc_moc_packet *packet)
{
    return packet->length > PC_MOC_INLINE ? packet->length : 0;
}

static struct parcel *wrap(const struct pc_moc_packet *packet, const char *payload)
{
    struct parcel *parcel = pc_resize(NULL, 1, sizeof *parcel + payload_size(packet));
    parcel->packet = *packet;
    memcpy(parcel->payload, payload, payload_size(packet));
    return parcel;
}

static void listen_again(void)
{
    struct pc_route route = pc_user_route(hosts, PC_ANY_SOURCE, 0);
    struct pc_data data = pc_bytes(&landing->packet, sizeof landing->packet + PC_MOC_PAYLOAD);
    receive = pc_route_receive(&route, &data);
}

void pc_moc_relay_start(struct pc_comm *comm, const int *cells)
{
    int size = comm->local->size, places = cells[comm->rank] + 1;
    hosts = comm;
    first_cells = pc_alloc_array((size_t)size, sizeof *first_cells);
    for (int host = 0, rank = size; host < size; rank += cells[host++])
        first_cells[host] = rank;
    queues = pc_alloc_array((size_t)places, sizeof *queues);
    for (int place = 0; place < places; place++)
        pc_list_init(&queues[place].parcels);
    landing = pc_alloc(sizeof *landing + PC_MOC_PAYLOAD);
    listen_again();
}

/* The census has seen every packet arrive, so nothing is left to pass on. */
void pc_moc_relay_stop(void)
{
    receive->class->cancel(receive);
    pc_request_finish(receive, NULL);
    free(landing);
    free(queues);
    free(first_cells);
}

static int host_of(int rank)
{
    int low = 0, high = hosts->local->size;
    if (rank < high)
        return rank;
    while (high - low > 1) {
        int middle = low + (high - low) / 2;
        *(first_cells[middle] <= rank ? &low : &high) = middle;
    }
    return low;
}

static void on_sent(struct pc_request *request)
{
    free(request->owner);
}

void pc_moc_forward(const struct pc_moc_packet *packet, const char *payload)
{
    struct pc_route route = pc_user_route(hosts, host_of(packet->dest), 0);
    struct pc_data data = pc_bytes(packet, (int64_t)(sizeof *packet + payload_size(packet)));
    if (!payload_size(packet) && pc_route_try_send(&route, &data))
        return;
    struct parcel *parcel = wrap(packet, payload);
    data.base = &parcel->packet;
    struct pc_request *request = pc_route_send(&route, &data);
    pc_request_then(request, on_sent, parcel);
    pc_release(request);
}

static bool put(struct pc_moc_rank *host, const struct parcel *parcel)
{
    enum { MARK = sizeof parcel->packet.mark };
    const struct pc_moc_packet *packet = &parcel->packet;
    struct pc_moc_draft draft;
    if (!pc_moc_reserve(host, pc_moc_place_of(&host->world, packet->dest), packet->length, &draft))
        return false;
    memcpy((char *)draft.packet + MARK, (const char *)packet + MARK, sizeof *packet - MARK);
    memcpy(draft.payload, parcel->payload, payload_size(packet));
    pc_moc_commit(host, &draft);
    return true;
}

static void pass_on(struct pc_moc_rank *host, const struct parcel *parcel)
{
    struct queue *queue = &queues[pc_moc_place_of(&host->world, parcel->packet.dest)];
    if (pc_list_is_empty(&queue->parcels)) {
        if (put(host, parcel))
            return;
        pc_list_append(&stalled, &queue->node);
    }
    pc_list_append(&queue->parcels, &wrap(&parcel->packet, parcel->payload)->node);
}

static bool retry(struct pc_moc_rank *host, struct queue *queue)
{
    bool moved = false;
    while (!pc_list_is_empty(&queue->parcels) && put(host, (struct parcel *)queue->parcels.next)) {
        free(pc_list_pop(&queue->parcels));
        moved = true;
    }
    if (pc_list_is_empty(&queue->parcels))
        pc_list_remove(&queue->node);
    return moved;
}

static bool is_request(int index)
{
    return index >= 0 && index < PC_MOC_ALL_REQUESTS;
}

/* Whether they fit a request is for the rank that has it to say. */
static bool terms_are_sound(const struct pc_moc_world *world, const struct pc_moc_packet *packet)
{
    switch (packet->kind) {
    case PC_MOC_EAGER:
        return packet->length <= world->eager_limit;
    case PC_MOC_CREDIT:
        return !packet->length && packet->terms.size >= 0;
    case PC_MOC_OFFER:
        return !packet->length && packet->terms.size >= 0 && !packet->terms.address &&
               is_request(packet->terms.reply);
    case PC_MOC_PULL:
        return !packet->length && is_request(packet->tag) && is_request(packet->terms.reply);
    case PC_MOC_DATA:
        return packet->length && is_request(packet->tag);
    default:
        return false;
    }
}

static bool belongs_to(const struct pc_moc_world *world, int rank, int host)
{
    return rank >= 0 && rank < world->size && host_of(rank) == host;
}

/* What is wrong with the packet that has landed, or NULL. */
static const char *landing_flaw(const struct pc_moc_world *world, const struct pc_status *status)
{
    const struct pc_moc_packet *packet = &landing->packet;
    if (status->error || status->bytes != (int64_t)(sizeof *packet + payload_size(packet)))
        return "a packet for cells has the wrong length";
    if (!belongs_to(world, packet->source, status->source) ||
        !belongs_to(world, packet->dest, world->host))
        return "a packet for cells names the wrong ranks";
    return terms_are_sound(world, packet) ? NULL : "a packet for cells has impossible terms";
}

static void take_landing(struct pc_moc_rank *host, const struct pc_status *status)
{
    const char *flaw = landing_flaw(&host->world, status);
    struct pc_packet packet = {.process = pc_group_process(hosts->local, status->source)};
    if (flaw)
        pc_packet_refuse(&packet, flaw);
    else
        pass_on(host, landing);
}

bool pc_moc_relay_advance(struct pc_moc_rank *host)
{
    bool moved = false;
    for (struct pc_list *node = stalled.next, *next; node != &stalled; node = next) {
        next = node->next;
        moved |= retry(host, (struct queue *)node);
    }
    for (int left = ARRIVALS_PER_TURN; left && pc_request_is_complete(receive); left--) {
        take_landing(host, &receive->status);
        pc_release(receive);
        listen_again();
        moved = true;
    }
    return moved;
}
