/* One ring: every packet arrives once, whole and in order, and the sender never waits for ever.
 * It stands for transport/shm/link.h, link.c and inlet.c, and the credit of transport/inlet.c.
 *
 * A line is two words. A packet is short (one line), long (two), or names the pool's one chunk.
 * To the ring, one that names a shuttle is short; shuttle.pml follows its payload.
 * A long payload always starts with the mark that its line will have on the next lap, and marks
 * repeat after two laps, where the real ones do after 2^32 lines.
 */
#define THREADS 2
#define LINES 4
#define PACKETS (trial == LAPS -> 7 : 4)
#define START LINES
#define LINES_PER_RETURN (FAULT(space_is_returned_too_seldom) -> LINES : 2)

#define CONSUMED 1
#define CREDIT 2
#define CHUNK 3
#define MARK(line) (4 + 2 * (line))
#define REST(line) (5 + 2 * (line))
#define WORDS REST(LINES) /* with the spare line */
#include "memory.pml"

mtype = {
    clearing_stops_a_line_early,
    space_is_returned_too_seldom, room_is_not_checked, old_payload_is_not_cleared,
    chunk_is_reused_unread, mark_is_not_a_release, space_is_returned_before_the_read,
    credit_is_never_granted, last_follower_returns_no_space
}

/* Together they would have too many states. */
#define LAPS 0 /* short and long packets, up to three times round */
#define FLOW 1 /* long and chunked ones, to a receiver that may hold back credit */
byte trial;

#define SHORT 0
#define LONG 1
#define CHUNKED 2
#define lines_of(kind) (kind == LONG -> 2 : 1)
#define line_at(position) ((position) % LINES)
#define mark_at(position) ((position) % (2 * LINES))
#define forgery(position) mark_at((position) + 1 + LINES)

/* The two counters are stored less START, so that they begin at 0. */
#define position_in(w) (load(w) + START)
#define ready_slot (load(MARK(line_at(head))) == mark_at(head))

inline pc_link_has_room()
{
    if
    :: tail + lines_of(kind) <= limit || FAULT(room_is_not_checked)
    :: else -> d_step {
        tail + lines_of(kind) <= position_in(CREDIT) + LINES;
        limit = position_in(CREDIT) + LINES
    }
    fi
}

inline pc_link_clear_next(next)
{
    payload_until = (kind == LONG -> next + LINES - FAULT(clearing_stops_a_line_early) : payload_until);
    if
    :: next < payload_until && load(MARK(line_at(next))) == mark_at(next) &&
       !FAULT(old_payload_is_not_cleared) ->
        store(MARK(line_at(next)), mark_at(tail))
    :: else
    fi
}

inline fill_payload()
{
    if
    :: kind == SHORT
    :: kind == LONG -> store(MARK(line_at(tail) + 1), forgery(tail))
    :: kind == CHUNKED ->
        /* has_consumed */
        position_in(CONSUMED) >= chunk_end || FAULT(chunk_is_reused_unread);
        store(CHUNK, sent);
        chunk_end = tail + 1
    fi
}

inline pc_link_publish()
{
    store(REST(line_at(tail)), 4 * sent + kind);
    store_as(MARK(line_at(tail)), mark_at(tail), !FAULT(mark_is_not_a_release));
    d_step { tail = tail + lines_of(kind); sent++; kind = 0 }
}

active proctype sender()
{
    byte tail = START, limit, chunk_end, payload_until, sent = 1, kind;
    if :: trial = LAPS :: trial = FLOW fi;
    do
    :: sent > PACKETS -> break
    :: else ->
        if :: kind = LONG :: kind = (trial == LAPS -> SHORT : CHUNKED) fi;
        pc_link_has_room();
        pc_link_clear_next(tail + lines_of(kind));
        fill_payload();
        pc_link_publish()
    od
}

/* The receiver may at any time hold more unmatched data than its allowance. */
inline give_space(position, may_hold_back)
{
    given = position;
    store_release(CONSUMED, given - START);
    if
    :: store_release(CREDIT, given - START)
    :: may_hold_back -> held_back = true
    fi
}

inline handle_packet()
{
    if
    :: kind == SHORT
    :: kind == LONG -> assert(load(MARK(line_at(head) + 1)) == forgery(head))
    :: kind == CHUNKED -> assert(load(CHUNK) == expected)
    fi
}

/* A handler may go on with the next short packet, and return space only after the last. */
inline pc_follower()
{
    if
    :: kind == SHORT && line_at(head) != 0 && ready_slot ->
        is_followed = load(REST(line_at(head))) % 4 == SHORT
    :: is_followed = kind == SHORT && FAULT(last_follower_returns_no_space)
    fi
}

/* By a poll, or by pc_transport_peek and pc_transport_skip. */
inline drain_one()
{
    d_step { assert(load(REST(line_at(head))) / 4 == expected); kind = load(REST(line_at(head))) % 4 }
    if
    :: FAULT(space_is_returned_before_the_read) -> give_space(head + lines_of(kind), trial == FLOW)
    :: else
    fi;
    handle_packet();
    d_step { head = head + lines_of(kind); expected++ }
    pc_follower();
    if
    :: kind == CHUNKED || (!is_followed && head - given >= LINES_PER_RETURN) ->
        give_space(head, trial == FLOW)
    :: else
    fi;
    d_step { kind = 0; is_followed = false }
}

active proctype receiver()
{
    byte head = START, given = START, expected = 1, kind;
    bool held_back, is_followed;
    do
    :: ready_slot -> drain_one()
    :: !ready_slot && held_back && !FAULT(credit_is_never_granted) ->
        /* pc_transport_grant */
        held_back = false;
        give_space(head, false)
    :: timeout && expected > PACKETS -> break
    od
}
