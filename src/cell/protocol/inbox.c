#include "cell/protocol/inbox.h"

_Static_assert(sizeof(struct pc_moc_packet) == PC_MOC_LINE, "a packet is one cache line");
_Static_assert(4 * PC_MOC_PAYLOAD <= PC_MOC_LINES * PC_MOC_LINE, "see pc_moc_consume");
_Static_assert(2 * PC_MOC_SLOTS * (PC_MOC_PAYLOAD / PC_MOC_LINE) <= PC_MOC_LINE_MASK,
               "the count of lines cannot wrap within one lap of packets");

PC_NOINLINE void pc_moc_link_open(const struct pc_moc_rank *me, struct pc_moc_link *link, int place)
{
    const struct pc_moc_world *world = &me->world;
    link->inbox = !me->place ? &world->down[place] : place ? &world->between[place - 1] : world->up;
    link->word = me->place && !place ? world->up_reserved : &link->inbox->reserved;
    link->reserved = link->consumed = 0;
    link->place = place;
}

PC_NOINLINE bool pc_moc_link_refresh(const struct pc_moc_rank *me, struct pc_moc_link *link,
                                     int length)
{
    link->consumed = pc_moc_acquire(&link->inbox->consumed, pc_moc_is_far(me, link->place));
    link->reserved = pc_moc_acquire(link->word, false);
    return pc_moc_span_fits(link->consumed, pc_moc_position_after(link->reserved, length), 1);
}
