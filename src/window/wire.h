/* The packets of windows. They assume that nothing is shared, and hold no address of the library's.
 *
 * A packet has one or more orders, each with a payload. The first order is its label, and each
 * further one follows the payload before it, at a multiple of 8 bytes.
 *
 * An operation travels as batches, each complete in itself: where the bytes go, and the bytes. The
 * target applies an origin's orders in sequence, which gives accumulates their order, and answers
 * them in sequence. Only a long run of a put or a get goes as a message, between the two buffers.
 */
#pragma once

#include "message/outbox.h"
#include "type/layout.h"
#include "window/window.h"

enum pc_action {
    /* To a target. */
    PC_ACTION_APPLY,    /* strips, operand */
    PC_ACTION_FETCH,    /* strips, operand; answered by FETCHED */
    PC_ACTION_LONG_PUT, /* a pc_long_run, then a message; answered by STORED */
    PC_ACTION_LONG_GET, /* a pc_long_run; answered by a message */
    PC_ACTION_CONFIRM,  /* answered by CONFIRMED */
    PC_ACTION_LOCK,     /* answered by GRANTED; until then the origin's later orders wait */
    PC_ACTION_TRY_LOCK, /* for a shared lock; answered at once by GRANTED or DENIED */
    PC_ACTION_UNLOCK,
    PC_ACTION_COMPLETE,

    /* To an origin. */
    PC_ACTION_FETCHED, /* the data, unless the batch was refused */
    PC_ACTION_STORED,  /* the operation's number; it may overtake other answers */
    PC_ACTION_CONFIRMED,
    PC_ACTION_GRANTED,
    PC_ACTION_DENIED,
    PC_ACTION_REFUSED, /* the pc_run that is not attached; it comes before any other answer */
    PC_ACTION_POST
};

enum { PC_MARK_MASK = (1 << 20) - 1, PC_BATCH_MOST = 32 * 1024 };

struct pc_order {
    uint32_t context;
    uint32_t length;    /* of the payload */
    uint32_t mark : 20; /* the low bits of the origin's `sent`, which answers repeat */
    uint32_t strips : 12;
    uint32_t action : 4;
    uint32_t detail : 8;             /* a batch's operation, or a lock's pc_hold */
    uint32_t value : 10, index : 10; /* the element's handle, or a pair's two; 0 unless atomic */
};

_Static_assert(sizeof(struct pc_order) == sizeof(struct pc_label), "an order fills a label");

/* `count` runs of one length, `stride` apart. */
struct pc_strip {
    int64_t offset, stride;
    int32_t length, count;
};

_Static_assert(PC_BATCH_MOST / sizeof(struct pc_strip) < 1 << 12, "an order can count its strips");

struct pc_long_run {
    uint64_t operation; /* its number at the origin */
    struct pc_run run;
};

/* What an origin may have outstanding at one target: the cost of batches, and long runs. */
enum { PC_MOST_UNCONFIRMED = 256 * 1024, PC_MOST_LONG_RUNS = 256 };

/* Each side starts its messages in the order of the packets, so one tag a direction is enough. */
enum { PC_TAG_PUT, PC_TAG_GET };

/* The longest payload to or from a rank, and the most bytes that a batch may cover. */
static inline int64_t pc_win_payload_most(const struct pc_win *win, int rank)
{
    if (!win->targets[rank].remote)
        return PC_PACKET_MOST;
    return pc_min((int64_t)pc_post_most(pc_win_process(win, rank)), PC_BATCH_MOST) / 8 * 8;
}

/* pc_packet_refuse, for a message from a rank of the window. */
static inline void pc_win_refuse(const struct pc_win *win, int rank, const char *what)
{
    pc_packet_refuse(&(struct pc_packet){.process = pc_win_process(win, rank)}, what);
}

static inline bool pc_order_is_for_target(struct pc_order order)
{
    return order.action < PC_ACTION_FETCHED;
}
