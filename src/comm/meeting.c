#include "comm/meeting.h"

#include "base/memory.h"
#include "job/job.h"
#include "message/outbox.h"
#include "message/progress.h"

#include <string.h>

/* A packet's payload is the tag, and then a piece of the data. */
enum { PARENT, TAG_LENGTH, FINGERPRINT_LOW, FINGERPRINT_HIGH };
enum { LARGEST_PIECE = PC_PACKET_MOST - PC_MAX_STRINGTAG_LEN };

struct arrival {
    struct pc_list node;
    int process;
    struct pc_label label;
    size_t length;
    char payload[];
};

/* One member's side of a meeting. */
struct visit {
    const struct pc_meeting *meeting;
    struct pc_label label; /* of the packets that it receives */

    int sender; /* the transfer that it waits for */
    char *next, *end;
};

static struct pc_list arrivals = PC_LIST_EMPTY(arrivals);

static void keep(const struct pc_packet *packet)
{
    if (packet->label.word[TAG_LENGTH] >= packet->length) {
        pc_packet_refuse(packet, "an offer for a communicator ends within its tag");
        return;
    }
    struct arrival *arrival = pc_alloc(sizeof *arrival + packet->length);
    arrival->process = packet->process;
    arrival->label = packet->label;
    arrival->length = packet->length;
    memcpy(arrival->payload, packet->payload, packet->length);
    pc_list_append(&arrivals, &arrival->node);
}

void pc_meetings_start(void)
{
    pc_transport_on(PC_PACKET_COMM, keep);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

/* Of the members' names, because their numbers differ from process to process. */
static uint64_t fingerprint_of(const struct pc_group *group)
{
    uint64_t hash = (uint64_t)group->size;
    for (int rank = 0; rank < group->size; rank++) {
        struct pc_process_name name = pc_process_name(pc_group_process(group, rank));
        hash = mix(mix(hash, name.job_id), (uint64_t)name.rank);
    }
    return hash;
}

static void send_to(const struct visit *visit, int process, const char *data, size_t bytes)
{
    const struct pc_meeting *meeting = visit->meeting;
    struct pc_label label = visit->label;
    if (meeting->parent)
        label.word[PARENT] =
            pc_comm_context_at(meeting->parent, pc_group_rank_of(meeting->parent->local, process));
    char payload[PC_PACKET_MOST];
    memcpy(payload, meeting->tag, meeting->tag_length);
    for (size_t sent = 0; sent < bytes; sent += LARGEST_PIECE) {
        size_t piece = (size_t)pc_min((int64_t)(bytes - sent), LARGEST_PIECE);
        memcpy(payload + meeting->tag_length, data + sent, piece);
        pc_post(process, PC_PACKET_COMM, label, payload, meeting->tag_length + piece);
    }
}

static bool is_awaited(const struct arrival *arrival, const struct visit *visit)
{
    return arrival->process == visit->sender &&
           memcmp(&arrival->label, &visit->label, sizeof visit->label) == 0 &&
           memcmp(arrival->payload, visit->meeting->tag, visit->meeting->tag_length) == 0;
}

static bool take_pieces(void *argument)
{
    struct visit *visit = argument;
    size_t skipped = visit->meeting->tag_length;
    for (struct pc_list *node = arrivals.next; node != &arrivals && visit->next < visit->end;) {
        struct arrival *arrival = PC_CONTAINER(node, struct arrival, node);
        node = node->next;
        if (!is_awaited(arrival, visit))
            continue;
        size_t piece =
            (size_t)pc_min((int64_t)(arrival->length - skipped), visit->end - visit->next);
        memcpy(visit->next, arrival->payload + skipped, piece);
        visit->next += piece;
        pc_list_remove(&arrival->node);
        free(arrival);
    }
    return visit->next == visit->end;
}

/* Bruck's allgather. Place i gets the item of the member i ranks after this one. */
static void gather_rotated(struct visit *visit, char *items, size_t each)
{
    const struct pc_group *group = visit->meeting->group;
    int64_t size = group->size, rank = group->rank;
    for (int64_t known = 1; known < size; known *= 2) {
        size_t bytes = (size_t)pc_min(known, size - known) * each;
        send_to(visit, pc_group_process(group, (int)((rank + size - known) % size)), items, bytes);
        visit->sender = pc_group_process(group, (int)((rank + known) % size));
        visit->next = items + (size_t)known * each;
        visit->end = visit->next + bytes;
        pc_wait_until(take_pieces, visit);
    }
}

void *pc_meet(const struct pc_meeting *meeting, const void *mine, size_t each)
{
    uint64_t fingerprint = fingerprint_of(meeting->group);
    struct visit visit = {.meeting = meeting};
    visit.label.word[PARENT] = meeting->parent ? meeting->parent->context : 0;
    visit.label.word[TAG_LENGTH] = (uint32_t)meeting->tag_length;
    visit.label.word[FINGERPRINT_LOW] = (uint32_t)fingerprint;
    visit.label.word[FINGERPRINT_HIGH] = (uint32_t)(fingerprint >> 32);

    size_t size = (size_t)meeting->group->size, before = (size_t)meeting->group->rank * each;
    char *rotated = pc_alloc_array(size, each), *items = pc_alloc_array(size, each);
    memcpy(rotated, mine, each);
    gather_rotated(&visit, rotated, each);
    memcpy(items + before, rotated, size * each - before);
    memcpy(items, rotated + size * each - before, before);
    free(rotated);
    return items;
}
