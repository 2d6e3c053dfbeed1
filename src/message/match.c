#include "message/match.h"

enum { LONGEST_SCAN = 8 };

void pc_matcher_init(struct pc_matcher *matcher)
{
    *matcher = (struct pc_matcher){0};
    pc_list_init(&matcher->posted);
    pc_list_init(&matcher->arrived);
}

void pc_matcher_clear(struct pc_matcher *matcher)
{
    pc_map_clear(&matcher->posted_index);
    for (int pattern = 0; pattern < PC_INDEXED_PATTERNS; pattern++)
        pc_map_clear(&matcher->arrived_index[pattern]);
}

static int pattern_of(struct pc_envelope wanted)
{
    return (wanted.source == PC_ANY_SOURCE ? PC_WILD_SOURCE : 0) |
           (wanted.tag == PC_ANY_TAG ? PC_WILD_TAG : 0);
}

/* The key of the receives of this pattern that match the envelope. */
static uint64_t key_of(struct pc_envelope envelope, int pattern)
{
    uint32_t source = (uint32_t)(pattern & PC_WILD_SOURCE ? PC_ANY_SOURCE : envelope.source);
    uint32_t tag = (uint32_t)(pattern & PC_WILD_TAG ? PC_ANY_TAG : envelope.tag);
    return (uint64_t)source << 32 | tag;
}

PC_INLINE void join_circle(struct pc_map *index, uint64_t key, struct pc_list *node)
{
    struct pc_list *oldest = pc_map_get(index, key);
    if (oldest) {
        pc_list_append(oldest, node);
    } else {
        pc_list_init(node);
        pc_map_put(index, key, node);
    }
}

PC_INLINE void leave_circle(struct pc_map *index, uint64_t key, struct pc_list *node)
{
    if (pc_list_is_empty(node))
        pc_map_remove(index, key);
    else if (pc_map_get(index, key) == node)
        pc_map_put(index, key, node->next);
    pc_list_remove(node);
}

void pc_matcher_index_posted(struct pc_matcher *matcher, struct pc_posted *posted)
{
    matcher->posted_patterns |= 1U << pattern_of(posted->wanted);
    join_circle(&matcher->posted_index, key_of(posted->wanted, 0), &posted->same);
}

void pc_matcher_unindex_posted(struct pc_matcher *matcher, struct pc_posted *posted)
{
    leave_circle(&matcher->posted_index, key_of(posted->wanted, 0), &posted->same);
}

const struct pc_map_slot *pc_matcher_posted_hint(const struct pc_matcher *matcher,
                                                 struct pc_envelope envelope)
{
    return &matcher->posted_index.slots[pc_map_home(&matcher->posted_index, key_of(envelope, 0))];
}

static struct pc_posted *look_up_posted(struct pc_matcher *matcher, struct pc_envelope envelope)
{
    struct pc_posted *oldest = NULL;
    for (int pattern = 0; pattern < PC_PATTERNS; pattern++) {
        if (!(matcher->posted_patterns & 1U << pattern))
            continue;
        struct pc_list *node = pc_map_get(&matcher->posted_index, key_of(envelope, pattern));
        struct pc_posted *posted = node ? PC_CONTAINER(node, struct pc_posted, same) : NULL;
        if (posted && (!oldest || posted->sequence < oldest->sequence))
            oldest = posted;
    }
    return oldest;
}

struct pc_posted *pc_matcher_search_posted(struct pc_matcher *matcher, struct pc_envelope envelope)
{
    if (matcher->posted_index.count)
        return look_up_posted(matcher, envelope);
    struct pc_list *queue = &matcher->posted, *node = queue->next;
    for (int scanned = 0; node != queue && scanned < LONGEST_SCAN; scanned++, node = node->next) {
        struct pc_posted *posted = PC_CONTAINER(node, struct pc_posted, order);
        if (pc_matches(posted->wanted, envelope))
            return posted;
    }
    if (node == queue)
        return NULL;
    matcher->posted_patterns = 0;
    for (node = queue->next; node != queue; node = node->next)
        pc_matcher_index_posted(matcher, PC_CONTAINER(node, struct pc_posted, order));
    return look_up_posted(matcher, envelope);
}

static void index_arrived(struct pc_matcher *matcher, struct pc_arrived *arrived, int pattern)
{
    join_circle(&matcher->arrived_index[pattern], key_of(arrived->envelope, pattern),
                &arrived->same[pattern]);
}

void pc_matcher_add_arrived(struct pc_matcher *matcher, struct pc_arrived *arrived)
{
    pc_list_append(&matcher->arrived, &arrived->order);
    for (int pattern = 0; pattern < PC_INDEXED_PATTERNS; pattern++)
        if (pc_unlikely(matcher->arrived_index[pattern].count))
            index_arrived(matcher, arrived, pattern);
}

void pc_matcher_remove_arrived(struct pc_matcher *matcher, struct pc_arrived *arrived)
{
    pc_list_remove(&arrived->order);
    for (int pattern = 0; pattern < PC_INDEXED_PATTERNS; pattern++)
        if (pc_unlikely(matcher->arrived_index[pattern].count))
            leave_circle(&matcher->arrived_index[pattern], key_of(arrived->envelope, pattern),
                         &arrived->same[pattern]);
}

static struct pc_arrived *look_up_arrived(struct pc_matcher *matcher, struct pc_envelope wanted)
{
    int pattern = pattern_of(wanted);
    struct pc_list *queue = &matcher->arrived;
    if (!matcher->arrived_index[pattern].count)
        for (struct pc_list *node = queue->next; node != queue; node = node->next)
            index_arrived(matcher, PC_CONTAINER(node, struct pc_arrived, order), pattern);
    struct pc_list *same = pc_map_get(&matcher->arrived_index[pattern], key_of(wanted, 0));
    return same ? PC_CONTAINER(same - pattern, struct pc_arrived, same) : NULL;
}

struct pc_arrived *pc_matcher_search_arrived(struct pc_matcher *matcher, struct pc_envelope wanted)
{
    struct pc_list *queue = &matcher->arrived, *node = queue->next;
    for (int scanned = 0; node != queue; node = node->next) {
        struct pc_arrived *arrived = PC_CONTAINER(node, struct pc_arrived, order);
        if (pc_matches(wanted, arrived->envelope))
            return arrived;
        if (++scanned > LONGEST_SCAN || matcher->arrived_index[pattern_of(wanted)].count)
            return look_up_arrived(matcher, wanted);
    }
    return NULL;
}
