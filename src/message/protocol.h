/* The packets of a message.
 *
 * A message that fits one packet is one SHORT packet. Any other starts with an OFFER, which is
 * matched in its place. Both have the envelope as their label.
 *
 *   eager         OFFER, and PUSHED fragments at once
 *   confirmed     the same, and the receiver answers READ once it has matched the OFFER
 *   synchronous   OFFER with the bytes inside, if they are few; the receiver answers READ
 *   pipeline      OFFER; the receiver answers PULL; PULLED fragments follow
 *   single copy   OFFER; the receiver answers SHARE; both ends claim pieces and copy them straight
 *                 across, then report their totals in READ and WRITTEN
 *   bulk          OFFER; a remote receiver answers FETCH for each piece, which then goes by itself
 *
 * A piece that cannot be copied so is pulled instead. Bytes that do not fit the receive count as
 * READ. Each end finishes when every byte is accounted for, so either can finish alone.
 * The label of an answer, and of what follows it, holds the ids of the send and the receive. An
 * answer's also says, as a hint, whether the receiver is trying the way that it has found slower.
 */
#pragma once

#include "message/route.h"
#include "transport/packet.h"
#include "transport/shm/claim.h"
#include "transport/shm/pool.h"

enum { PC_WORD_CONTEXT, PC_WORD_SOURCE, PC_WORD_TAG, PC_WORD_STAMP };
enum { PC_WORD_SEND, PC_WORD_RECEIVE, PC_WORD_TRIAL };

enum pc_offer_kind { PC_OFFER_EAGER, PC_OFFER_CONFIRMED, PC_OFFER_ENCLOSED, PC_OFFER_LONG };

struct pc_offer {
    int64_t size;
    uint64_t address; /* in the sender, or 0 if only the sender may copy from there; 1 if remote */
    struct pc_claim claim;
    uint32_t send;
    enum pc_offer_kind kind;
};

enum { PC_ENCLOSED_MOST = 256 };

/* On one host, a SHORT packet longer than PC_PACKET_MOST must find a shuttle or free chunks at
 * once. Otherwise its message starts with an OFFER. */
enum { PC_SHORT_MOST = PC_SHUTTLE_BYTES };

/* The payload of PULL. In SHARE, `start` is the receiver's address; in READ and WRITTEN, unused. */
struct pc_range {
    int64_t start, bytes;
};

struct pc_fetch {
    struct pc_range range;
    uint64_t tag;
};

static inline struct pc_label pc_envelope_label(const struct pc_route *route)
{
    uint32_t context = pc_comm_context_at(route->comm, route->rank) + route->channel;
    return (struct pc_label){
        {context, (uint32_t)route->comm->rank, (uint32_t)route->tag, route->stamp}};
}

/* One end's share of a single copy. */
struct pc_share {
    struct pc_single_copy *other;
    int sender;
    struct pc_claim claim;
    bool writes;
    bool alone; /* the other end was not asked to help */
    void *here;
    uint64_t here_address, there; /* as pc_single_copy_address gives them */
    int64_t bytes;
};

/* Claims and copies pieces until none is left, and returns the bytes copied. If a copy
 * fails, the pieces that this end has claimed and must move another way are in `refused`. */
int64_t pc_share_copy(const struct pc_share *share, struct pc_range refused[2]);

/* For walking the messages that are not yet matched. `request` is NULL for one that has arrived. */
typedef void pc_unmatched_visitor(void *argument, const struct pc_route *route,
                                  const struct pc_request *request, bool is_send);
