/* Writing and reading inboxes.
 *
 * A position counts packets in its high bits and payload lines in its low ones, so one
 * compare-and-swap reserves both. A payload never wraps: it skips to the start of its ring. A
 * writer commits in the same call in which it reserves, so the reader never waits long for it.
 */
#pragma once

#include "cell/platform.h"

enum { PC_MOC_LINE_BITS = 20, PC_MOC_LINE_MASK = (1 << PC_MOC_LINE_BITS) - 1 };

/* A packet that is reserved, and not yet committed. */
struct pc_moc_draft {
    struct pc_moc_packet *packet;
    char *payload;
    uint32_t mark;
    int place;
};

PC_INLINE uint32_t pc_moc_lines_for(int length)
{
    return length > PC_MOC_INLINE ? ((uint32_t)length + PC_MOC_LINE - 1) / PC_MOC_LINE : 0;
}

PC_INLINE uint64_t pc_moc_position_after(uint64_t position, int length)
{
    uint32_t lines = pc_moc_lines_for(length), line = (uint32_t)position & PC_MOC_LINE_MASK;
    uint32_t left = PC_MOC_LINES - line % PC_MOC_LINES;
    line += lines > left ? left + lines : lines;
    return ((position | PC_MOC_LINE_MASK) + 1) | (line & PC_MOC_LINE_MASK);
}

/* Whether the span takes at most one `parts`-th of each ring. */
PC_INLINE bool pc_moc_span_fits(uint64_t from, uint64_t to, unsigned parts)
{
    uint64_t packets = (to - (from & ~(uint64_t)PC_MOC_LINE_MASK)) >> PC_MOC_LINE_BITS;
    return packets <= PC_MOC_SLOTS / parts &&
           ((uint32_t)(to - from) & PC_MOC_LINE_MASK) <= PC_MOC_LINES / parts;
}

PC_INLINE struct pc_moc_packet *pc_moc_packet_at(struct pc_moc_inbox *inbox, uint64_t position)
{
    return &inbox->packets[(position >> PC_MOC_LINE_BITS) % PC_MOC_SLOTS];
}

PC_INLINE uint32_t pc_moc_mark_at(uint64_t position)
{
    return (uint32_t)(position >> PC_MOC_LINE_BITS) + 1;
}

PC_INLINE char *pc_moc_payload_at(struct pc_moc_inbox *inbox, uint64_t position, int length)
{
    if (length <= PC_MOC_INLINE)
        return pc_moc_packet_at(inbox, position)->bytes;
    uint32_t end = (uint32_t)pc_moc_position_after(position, length);
    return (char *)inbox->lines +
           (size_t)((end - pc_moc_lines_for(length)) % PC_MOC_LINES) * PC_MOC_LINE;
}

PC_INLINE bool pc_moc_is_far(const struct pc_moc_rank *me, int place)
{
    return !me->place != !place;
}

void pc_moc_link_open(const struct pc_moc_rank *me, struct pc_moc_link *link, int place);

/* Reads both positions again. Returns false if there is still no room. */
bool pc_moc_link_refresh(const struct pc_moc_rank *me, struct pc_moc_link *link, int length);

/* Returns false if the inbox is full. */
PC_INLINE bool pc_moc_reserve(struct pc_moc_rank *me, int place, int length,
                              struct pc_moc_draft *draft)
{
    struct pc_moc_link *link = &me->links[(unsigned)place % PC_MOC_LINKS];
    if (pc_unlikely(link->place != place))
        pc_moc_link_open(me, link, place);
    for (;;) {
        if (pc_unlikely(!pc_moc_span_fits(link->consumed,
                                          pc_moc_position_after(link->reserved, length), 1)) &&
            !pc_moc_link_refresh(me, link, length))
            return false;
        uint64_t position = link->reserved, next = pc_moc_position_after(position, length);
        uint64_t found = pc_moc_compare_and_swap(link->word, position, next);
        link->reserved = found == position ? next : found;
        if (pc_likely(found == position)) {
            draft->packet = pc_moc_packet_at(link->inbox, position);
            draft->payload = pc_moc_payload_at(link->inbox, position, length);
            draft->mark = pc_moc_mark_at(position);
            draft->place = place;
            return true;
        }
    }
}

PC_INLINE void pc_moc_commit(const struct pc_moc_rank *me, const struct pc_moc_draft *draft)
{
    /* Pairs with the acquire in pc_moc_peek: the packet is visible before its mark. */
    pc_moc_release_mark(&draft->packet->mark, draft->mark, pc_moc_is_far(me, draft->place));
    pc_moc_wake(draft->place);
}

/* The oldest packet, or NULL. */
PC_INLINE const struct pc_moc_packet *pc_moc_peek(const struct pc_moc_reader *reader, bool far)
{
    const struct pc_moc_packet *packet = pc_moc_packet_at(reader->inbox, reader->position);
    bool ready = pc_moc_acquire_mark(&packet->mark, far) == pc_moc_mark_at(reader->position);
    return ready ? packet : NULL;
}

/* Tells the writers only now and then, since that takes a fence on a GPU. What is held back, the
 * longest payload and the gap before it are each at most a quarter of a ring, so a writer always
 * finds room in an inbox that has been drained. */
PC_INLINE void pc_moc_consume(struct pc_moc_reader *reader, int length, bool far)
{
    reader->position = pc_moc_position_after(reader->position, length);
    if (pc_likely(pc_moc_span_fits(reader->published, reader->position, 4)))
        return;
    reader->published = reader->position;
    /* Pairs with the acquire in pc_moc_link_refresh: reading ends before the space is reused. */
    pc_moc_release(&reader->inbox->consumed, reader->position, far);
}
