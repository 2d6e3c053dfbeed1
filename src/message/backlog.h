/* What waits for room in a peer's ring, or for its credit. Adding to a backlog never waits, and
 * keeps the order. */
#pragma once

#include "message/lifecycle.h"
#include "message/peer.h"
#include "message/progress.h"
#include "type/data.h"

/* One packet, or a range of a stream that goes in as many fragments as it needs. */
struct pc_outgoing {
    struct pc_list node;
    enum pc_packet_kind kind;
    uint32_t ticket;       /* of an offer to a remote process, or 0 */
    struct pc_label label; /* of a fragment: words 2 and 3 are set to its offset */
    const struct pc_data *data;
    int64_t offset, end;                        /* what is left to send */
    int64_t fragment_bytes;                     /* 0 for one packet */
    void (*sent)(struct pc_outgoing *outgoing); /* may be NULL */
};

/* Sends what fits now, so `sent` may run before this returns. */
void pc_backlog_add(struct pc_peer *peer, struct pc_outgoing *outgoing);

static inline bool pc_outgoing_is_waiting(const struct pc_outgoing *outgoing)
{
    return !pc_list_is_empty(&outgoing->node);
}

/* Sends what fits now, as every wait does. Returns true if anything did. */
bool pc_backlog_advance(struct pc_peer *peer);

/* Takes back an entry that is waiting, of which nothing has been sent. */
void pc_backlog_remove(struct pc_outgoing *outgoing);

/* Treats all that waits for a peer as sent. */
void pc_backlog_discard(struct pc_peer *peer);

static inline bool pc_backlogs_are_empty(void)
{
    return pc_message_counters.backlog_entries == 0;
}

/* For the user's sends that never wait: a rank that makes only those must still move its backlogs
 * and its buffered messages. Not for packet handlers. */
static inline void pc_backlogs_nudge(void)
{
    if (pc_unlikely(pc_message_counters.backlog_entries | pc_message_counters.buffered_bytes))
        pc_advance();
}

/* Puts a copy in the place of a stream that is waiting, so that its owner is free to go. */
void pc_backlog_replace_by_copy(struct pc_outgoing *outgoing);

/* A size that keeps both ends of a pipeline of `bytes` busy. */
int64_t pc_fragment_bytes(int64_t bytes);

static inline int64_t pc_fragment_offset(struct pc_label label)
{
    return (int64_t)((uint64_t)label.word[3] << 32 | label.word[2]);
}
