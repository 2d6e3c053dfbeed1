/* A matcher: the posted receives and the unmatched messages of one channel, each oldest first.
 *
 * A search tries the head of its queue, then a few more entries, and beyond that builds a hash
 * index, which lasts until the queue is empty. The result is always the oldest match.
 */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "parcell/constants.h"

/* A pattern says which of source and tag are wildcards. Having both needs no index of messages. */
enum { PC_WILD_SOURCE = 1, PC_WILD_TAG = 2, PC_PATTERNS = 4, PC_INDEXED_PATTERNS = 3 };

struct pc_envelope {
    int source, tag;
};

struct pc_posted {
    struct pc_list order;
    struct pc_list same; /* a circle of the entries with its key, while there is an index */
    struct pc_envelope wanted;
    uint64_t sequence;
};

struct pc_arrived {
    struct pc_list order;
    struct pc_list same[PC_INDEXED_PATTERNS];
    struct pc_envelope envelope;
};

struct pc_matcher {
    struct pc_list posted, arrived;
    uint64_t sequence;
    unsigned posted_patterns;   /* a bit for each that the index has held */
    struct pc_map posted_index; /* each index gives the oldest of a circle */
    struct pc_map arrived_index[PC_INDEXED_PATTERNS];
};

void pc_matcher_init(struct pc_matcher *matcher);

/* Frees the indexes, not the entries. */
void pc_matcher_clear(struct pc_matcher *matcher);

static inline bool pc_matches(struct pc_envelope wanted, struct pc_envelope envelope)
{
    return (wanted.source == envelope.source || wanted.source == PC_ANY_SOURCE) &&
           (wanted.tag == envelope.tag || wanted.tag == PC_ANY_TAG);
}

void pc_matcher_index_posted(struct pc_matcher *matcher, struct pc_posted *posted);
void pc_matcher_unindex_posted(struct pc_matcher *matcher, struct pc_posted *posted);
struct pc_posted *pc_matcher_search_posted(struct pc_matcher *matcher, struct pc_envelope envelope);
struct pc_arrived *pc_matcher_search_arrived(struct pc_matcher *matcher, struct pc_envelope wanted);

static inline void pc_matcher_add_posted(struct pc_matcher *matcher, struct pc_posted *posted)
{
    posted->sequence = matcher->sequence++;
    pc_list_append(&matcher->posted, &posted->order);
    if (pc_unlikely(matcher->posted_index.count))
        pc_matcher_index_posted(matcher, posted);
}

static inline void pc_matcher_remove_posted(struct pc_matcher *matcher, struct pc_posted *posted)
{
    pc_list_remove(&posted->order);
    if (pc_unlikely(matcher->posted_index.count))
        pc_matcher_unindex_posted(matcher, posted);
}

/* The oldest receive that would take this message, or NULL. It stays in the queue. */
static inline struct pc_posted *pc_matcher_find_posted(struct pc_matcher *matcher,
                                                       struct pc_envelope envelope)
{
    if (pc_list_is_empty(&matcher->posted))
        return NULL;
    struct pc_posted *head = PC_CONTAINER(matcher->posted.next, struct pc_posted, order);
    if (pc_likely(pc_matches(head->wanted, envelope)))
        return head;
    return pc_matcher_search_posted(matcher, envelope);
}

/* Where the index of posted receives, which exists, would look first for this envelope. */
const struct pc_map_slot *pc_matcher_posted_hint(const struct pc_matcher *matcher,
                                                 struct pc_envelope envelope);

void pc_matcher_add_arrived(struct pc_matcher *matcher, struct pc_arrived *arrived);
void pc_matcher_remove_arrived(struct pc_matcher *matcher, struct pc_arrived *arrived);

/* The oldest message that this receive would take, or NULL. It stays in the queue. */
static inline struct pc_arrived *pc_matcher_find_arrived(struct pc_matcher *matcher,
                                                         struct pc_envelope wanted)
{
    return pc_list_is_empty(&matcher->arrived) ? NULL : pc_matcher_search_arrived(matcher, wanted);
}
