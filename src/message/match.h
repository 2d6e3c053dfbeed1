/* A matcher: the posted receives and the unmatched messages of one channel.
 *
 * Both wait in a queue, oldest first. A search tries the head, then a few more entries, and beyond
 * that uses a hash index. Receives move from their queue to the index, so those in the index are
 * the older ones. Messages stay in their queue, and their indexes last until it is empty.
 * The result is always the oldest match.
 */
#pragma once

#include "base/list.h"
#include "parcell/constants.h"

/* A pattern says which of source and tag are wildcards. Having both needs no index of messages. */
enum { PC_WILD_SOURCE = 1, PC_WILD_TAG = 2, PC_INDEXED_PATTERNS = 3 };

struct pc_envelope {
    int source, tag;
};

/* A hash table of lists. Entries with equal keys are in one list, oldest first. */
struct pc_index {
    struct pc_list *buckets;
    size_t count, room; /* there are twice as many buckets as there is room for entries */
    unsigned shift;
};

struct pc_index_entry {
    struct pc_list node;
    struct pc_envelope key;
};

struct pc_posted {
    struct pc_index_entry entry;
    uint64_t sequence; /* orders those in the index; 0 in the queue */
};

struct pc_arrived {
    struct pc_list order;
    struct pc_envelope envelope;
    struct pc_index_entry entries[PC_INDEXED_PATTERNS];
};

struct pc_matcher {
    struct pc_list posted, arrived;
    struct pc_index posted_index;
    uint64_t sequence;
    unsigned wild_patterns; /* a bit for each that the index has held since it was empty */
    struct pc_index arrived_index[PC_INDEXED_PATTERNS];
};

void pc_matcher_init(struct pc_matcher *matcher);

/* Frees the indexes, not the entries. */
void pc_matcher_clear(struct pc_matcher *matcher);

static inline bool pc_matches(struct pc_envelope wanted, struct pc_envelope envelope)
{
    return (wanted.source == envelope.source || wanted.source == PC_ANY_SOURCE) &&
           (wanted.tag == envelope.tag || wanted.tag == PC_ANY_TAG);
}

static inline uint64_t pc_envelope_bits(struct pc_envelope envelope)
{
    uint64_t bits;
    __builtin_memcpy(&bits, &envelope, sizeof bits);
    return bits;
}

/* The index has held an entry. */
static inline struct pc_list *pc_index_bucket(const struct pc_index *index, uint64_t key)
{
    /* The halves are the fractions of the root of 2 and of the golden ratio, which spread a run
     * of sources and a run of tags evenly. */
    return &index->buckets[key * 0x6a09e6679e3779b9U >> index->shift];
}

/* The oldest entry with this key, or NULL. The index has held an entry. */
static inline struct pc_index_entry *pc_index_find(const struct pc_index *index, uint64_t key)
{
    struct pc_list *bucket = pc_index_bucket(index, key);
    for (struct pc_list *node = bucket->next; node != bucket; node = node->next) {
        struct pc_index_entry *entry = (struct pc_index_entry *)node;
        if (pc_likely(pc_envelope_bits(entry->key) == key))
            return entry;
    }
    return NULL;
}

static inline void pc_matcher_add_posted(struct pc_matcher *matcher, struct pc_posted *posted,
                                         struct pc_envelope wanted)
{
    posted->entry.key = wanted;
    posted->sequence = 0;
    pc_list_append(&matcher->posted, &posted->entry.node);
}

static inline void pc_matcher_remove_posted(struct pc_matcher *matcher, struct pc_posted *posted)
{
    if (posted->sequence)
        matcher->posted_index.count--;
    pc_list_remove(&posted->entry.node);
}

struct pc_posted *pc_matcher_search_posted(struct pc_matcher *matcher, struct pc_envelope envelope);

/* The oldest receive that would take this message, or NULL. It stays posted. */
static inline struct pc_posted *pc_matcher_find_posted(struct pc_matcher *matcher,
                                                       struct pc_envelope envelope)
{
    if (pc_likely(!matcher->posted_index.count)) {
        if (pc_list_is_empty(&matcher->posted))
            return NULL;
        struct pc_posted *head = (struct pc_posted *)matcher->posted.next;
        if (pc_likely(pc_matches(head->entry.key, envelope)))
            return head;
    } else if (!matcher->wild_patterns) {
        struct pc_index_entry *entry =
            pc_index_find(&matcher->posted_index, pc_envelope_bits(envelope));
        if (pc_likely(entry))
            return (struct pc_posted *)entry;
    }
    return pc_matcher_search_posted(matcher, envelope);
}

/* All posted receives, oldest first, and then NULL. The caller frees the array. */
struct pc_posted **pc_matcher_list_posted(struct pc_matcher *matcher);

void pc_matcher_add_arrived(struct pc_matcher *matcher, struct pc_arrived *arrived);
void pc_matcher_remove_arrived(struct pc_matcher *matcher, struct pc_arrived *arrived);
struct pc_arrived *pc_matcher_search_arrived(struct pc_matcher *matcher, struct pc_envelope wanted);

/* The oldest message that this receive would take, or NULL. It stays in the queue. */
static inline struct pc_arrived *pc_matcher_find_arrived(struct pc_matcher *matcher,
                                                         struct pc_envelope wanted)
{
    if (pc_list_is_empty(&matcher->arrived))
        return NULL;
    struct pc_arrived *head = PC_CONTAINER(matcher->arrived.next, struct pc_arrived, order);
    return pc_matches(wanted, head->envelope) ? head : pc_matcher_search_arrived(matcher, wanted);
}
