#include "message/match.h"

#include "base/memory.h"

enum { LONGEST_SCAN = 8, FIRST_ROOM = 16 };

static void file(const struct pc_index *index, struct pc_index_entry *entry)
{
    pc_list_append(pc_index_bucket(index, pc_envelope_bits(entry->key)), &entry->node);
}

PC_COLD static void grow(struct pc_index *index)
{
    struct pc_index old = *index;
    index->room = old.room ? 2 * old.room : FIRST_ROOM;
    while (index->room < index->count)
        index->room *= 2;
    index->shift = 64 - (unsigned)__builtin_ctzll(2 * index->room);
    index->buckets = pc_resize(NULL, 2 * index->room, sizeof *index->buckets);
    for (size_t i = 0; i < 2 * index->room; i++)
        pc_list_init(&index->buckets[i]);
    for (size_t i = 0; i < 2 * old.room; i++)
        for (struct pc_list *node; (node = pc_list_pop(&old.buckets[i]));)
            file(index, (struct pc_index_entry *)node);
    free(old.buckets);
}

PC_INLINE void add_entry(struct pc_index *index, struct pc_index_entry *entry)
{
    if (index->count == index->room)
        grow(index);
    index->count++;
    file(index, entry);
}

void pc_matcher_init(struct pc_matcher *matcher)
{
    *matcher = (struct pc_matcher){0};
    pc_list_init(&matcher->posted);
    pc_list_init(&matcher->arrived);
}

void pc_matcher_clear(struct pc_matcher *matcher)
{
    free(matcher->posted_index.buckets);
    for (int pattern = 0; pattern < PC_INDEXED_PATTERNS; pattern++)
        free(matcher->arrived_index[pattern].buckets);
}

static int pattern_of(struct pc_envelope wanted)
{
    return (wanted.source == PC_ANY_SOURCE ? PC_WILD_SOURCE : 0) |
           (wanted.tag == PC_ANY_TAG ? PC_WILD_TAG : 0);
}

/* The key of the receives of this pattern that match the envelope. */
static struct pc_envelope key_of(struct pc_envelope envelope, int pattern)
{
    return (struct pc_envelope){pattern & PC_WILD_SOURCE ? PC_ANY_SOURCE : envelope.source,
                                pattern & PC_WILD_TAG ? PC_ANY_TAG : envelope.tag};
}

static void index_posted(struct pc_matcher *matcher)
{
    if (!matcher->posted_index.count)
        matcher->wild_patterns = 0;
    if (!matcher->posted_index.room)
        grow(&matcher->posted_index);
    /* Copies can stay in registers while the entries are written. */
    struct pc_index index = matcher->posted_index;
    uint64_t sequence = matcher->sequence;
    for (struct pc_list *node = matcher->posted.next, *next; node != &matcher->posted;
         node = next) {
        struct pc_posted *posted = (struct pc_posted *)node;
        next = node->next;
        if (pc_unlikely((posted->entry.key.source | posted->entry.key.tag) < 0))
            matcher->wild_patterns |= 1U << pattern_of(posted->entry.key);
        posted->sequence = ++sequence;
        file(&index, &posted->entry);
    }
    matcher->posted_index.count += sequence - matcher->sequence;
    matcher->sequence = sequence;
    pc_list_init(&matcher->posted);
    if (matcher->posted_index.room < matcher->posted_index.count)
        grow(&matcher->posted_index);
}

static struct pc_posted *look_up_posted(struct pc_matcher *matcher, struct pc_envelope envelope)
{
    struct pc_posted *oldest = NULL;
    for (unsigned left = matcher->wild_patterns | 1; left; left &= left - 1) {
        uint64_t key = pc_envelope_bits(key_of(envelope, __builtin_ctz(left)));
        struct pc_posted *posted = (struct pc_posted *)pc_index_find(&matcher->posted_index, key);
        if (posted && (!oldest || posted->sequence < oldest->sequence))
            oldest = posted;
    }
    return oldest;
}

struct pc_posted *pc_matcher_search_posted(struct pc_matcher *matcher, struct pc_envelope envelope)
{
    struct pc_posted *older =
        matcher->posted_index.count ? look_up_posted(matcher, envelope) : NULL;
    if (older)
        return older;
    struct pc_list *queue = &matcher->posted, *node = queue->next;
    for (int scanned = 0; node != queue && scanned < LONGEST_SCAN; scanned++, node = node->next)
        if (pc_matches(((struct pc_posted *)node)->entry.key, envelope))
            return (struct pc_posted *)node;
    if (node == queue)
        return NULL;
    index_posted(matcher);
    return look_up_posted(matcher, envelope);
}

static int by_age(const void *a, const void *b)
{
    const struct pc_posted *const *first = a, *const *second = b;
    return ((*first)->sequence > (*second)->sequence) - ((*first)->sequence < (*second)->sequence);
}

struct pc_posted **pc_matcher_list_posted(struct pc_matcher *matcher)
{
    index_posted(matcher);
    const struct pc_index *index = &matcher->posted_index;
    struct pc_posted **all = pc_alloc_array(index->count + 1, sizeof *all);
    size_t count = 0;
    for (const struct pc_list *bucket = index->buckets; count < index->count; bucket++)
        for (struct pc_list *node = bucket->next; node != bucket; node = node->next)
            all[count++] = (struct pc_posted *)node;
    qsort(all, count, sizeof *all, by_age);
    return all;
}

static void index_arrived(struct pc_matcher *matcher, struct pc_arrived *arrived, int pattern)
{
    arrived->entries[pattern].key = key_of(arrived->envelope, pattern);
    add_entry(&matcher->arrived_index[pattern], &arrived->entries[pattern]);
}

static bool has_arrived_index(const struct pc_matcher *matcher)
{
    const struct pc_index *index = matcher->arrived_index;
    return index[0].count | index[PC_WILD_SOURCE].count | index[PC_WILD_TAG].count;
}

void pc_matcher_add_arrived(struct pc_matcher *matcher, struct pc_arrived *arrived)
{
    pc_list_append(&matcher->arrived, &arrived->order);
    if (pc_likely(!has_arrived_index(matcher)))
        return;
    for (int pattern = 0; pattern < PC_INDEXED_PATTERNS; pattern++)
        if (matcher->arrived_index[pattern].count)
            index_arrived(matcher, arrived, pattern);
}

void pc_matcher_remove_arrived(struct pc_matcher *matcher, struct pc_arrived *arrived)
{
    pc_list_remove(&arrived->order);
    if (pc_likely(!has_arrived_index(matcher)))
        return;
    for (int pattern = 0; pattern < PC_INDEXED_PATTERNS; pattern++)
        if (matcher->arrived_index[pattern].count) {
            matcher->arrived_index[pattern].count--;
            pc_list_remove(&arrived->entries[pattern].node);
        }
}

static struct pc_arrived *look_up_arrived(struct pc_matcher *matcher, struct pc_envelope wanted)
{
    int pattern = pattern_of(wanted);
    struct pc_list *queue = &matcher->arrived;
    if (!matcher->arrived_index[pattern].count)
        for (struct pc_list *node = queue->next; node != queue; node = node->next)
            index_arrived(matcher, PC_CONTAINER(node, struct pc_arrived, order), pattern);
    struct pc_index_entry *entry =
        pc_index_find(&matcher->arrived_index[pattern], pc_envelope_bits(wanted));
    return entry ? PC_CONTAINER(entry - pattern, struct pc_arrived, entries) : NULL;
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
