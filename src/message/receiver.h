/* The receiving end of a message, from the match on: the protocols that protocol.h describes. */
#pragma once

#include "message/match.h"
#include "message/peer.h"
#include "message/protocol.h"

/* Three cache lines: a program may have thousands posted. The subject is its communicator. */
struct pc_receive {
    struct pc_request request;
    struct pc_data data;        /* its type is held */
    struct pc_matcher *matcher; /* in which it is posted; NULL once it is matched */
    const char *poster;         /* the call that started it */
    struct pc_envelope wanted;
    enum pc_channel channel;
    bool blocking; /* its caller waits for it alone */

    union {
        struct pc_posted posted;

        /* From the match on, of a message that comes in parts. */
        struct {
            int64_t owed;
            uint32_t id;
            uint8_t stores; /* enum pc_stores, for its buffer */
            bool times_stores;
            struct pc_pace *pace; /* NULL unless the transfer is timed */
        };
    };
};

static inline struct pc_comm *pc_receive_comm(const struct pc_receive *receive)
{
    return (struct pc_comm *)receive->request.subject;
}

static inline struct pc_route pc_receive_route(const struct pc_receive *receive)
{
    return (struct pc_route){pc_receive_comm(receive), receive->wanted.source, receive->wanted.tag,
                             receive->channel, 0};
}

/* What is known of a message when its first packet arrives. */
struct pc_heading {
    struct pc_envelope envelope;
    uint32_t stamp;
    int process;
    struct pc_offer offer; /* a short message is an eager one that is already whole */
};

void pc_receivers_start(void);

/* A match is reviewed if the message is too long. While profiling, this mask is -1 instead of 0,
 * which makes every message seem so. */
PC_GLOBAL int64_t pc_match_review_mask;
PC_COLD void pc_receive_review_match(struct pc_receive *receive, int64_t size);

/* Fills in the status of a receive that has been matched. Returns how many of the bytes fit. */
static inline int64_t pc_receive_match(struct pc_receive *receive, struct pc_envelope envelope,
                                       uint32_t stamp, int64_t size)
{
    struct pc_status *status = &receive->request.status;
    status->source = envelope.source;
    status->tag = envelope.tag;
    status->stamp = stamp;
    status->bytes = size;
    if (pc_likely(size <= (pc_data_size(&receive->data) | pc_match_review_mask)))
        return size;
    pc_receive_review_match(receive, size);
    return status->bytes;
}

/* Gives a receive its message, of which the first `present` bytes are at `bytes`, and arranges
 * for the rest. The message's claim, if it has one, is accepted already. */
void pc_receive_deliver(struct pc_receive *receive, const struct pc_heading *heading,
                        const void *bytes, int64_t present);

/* A pushed fragment for the receive that the peer is filling. */
void pc_receive_fill(struct pc_peer *peer, const struct pc_packet *packet);

/* A receive of a long message, or NULL. It ends once all its bytes are accounted for. */
struct pc_receive *pc_receive_of_id(uint32_t id);
int pc_receive_sender(const struct pc_receive *receive);
void pc_receive_account(struct pc_receive *receive, int64_t bytes);

/* True while any receive is matched but not complete. */
bool pc_receives_are_under_way(void);
