/* The packets of windows. They assume that nothing is shared.
 *
 * An operation travels as batches, each complete in itself: where the bytes go, and the bytes. The
 * target keeps no state for them and applies them as they arrive, which gives accumulates their
 * order. Only a long run of a put or a get goes as a message, straight between the two buffers.
 */
#pragma once

#include "transport/packet.h"
#include "type/layout.h"
#include "window/window.h"

enum pc_action {
    /* To a target. */
    PC_ACTION_APPLY,    /* strips, operand */
    PC_ACTION_FETCH,    /* a receipt, strips, operand; answered by FETCHED */
    PC_ACTION_LONG_PUT, /* a pc_long_run, then a message; answered by STORED */
    PC_ACTION_LONG_GET, /* a pc_long_run; answered by a message */
    PC_ACTION_CONFIRM,  /* answered by CONFIRMED */
    PC_ACTION_LOCK,     /* answered by GRANTED, when it is */
    PC_ACTION_TRY_LOCK, /* for a shared lock; answered at once by GRANTED */
    PC_ACTION_UNLOCK,
    PC_ACTION_COMPLETE,

    /* To an origin. */
    PC_ACTION_FETCHED, /* the receipt, and the data unless the batch was refused */
    PC_ACTION_STORED,  /* the receipt */
    PC_ACTION_CONFIRMED,
    PC_ACTION_GRANTED,
    PC_ACTION_REFUSED, /* the pc_run that is not attached; it comes before any other answer */
    PC_ACTION_POST
};

/* A packet's label. */
struct pc_order {
    uint32_t context;
    uint32_t mark; /* the low half of the origin's `sent`, which answers repeat */
    uint32_t rank : 25, strips : 7;
    uint32_t action : 4;
    uint32_t detail : 8;             /* a batch's operation, or a lock's pc_hold */
    uint32_t value : 10, index : 10; /* the element's handle, or a pair's two; 0 unless atomic */
};

_Static_assert(sizeof(struct pc_order) == sizeof(struct pc_label), "an order fills a label");

/* Goes to the target and back, to say where the answer belongs. */
struct pc_receipt {
    uint64_t operation; /* its address at the origin */
    int64_t position;   /* in the stream */
};

/* `count` runs of one length, `stride` apart. */
struct pc_strip {
    int64_t offset, stride;
    int32_t length, count;
};

struct pc_long_run {
    struct pc_receipt receipt;
    struct pc_run run;
};

/* Each side starts its messages in the order of the packets, so one tag a direction is enough. */
enum { PC_TAG_PUT, PC_TAG_GET };

/* Fills in the context and the sender's rank. */
void pc_win_send(const struct pc_win *win, int rank, struct pc_order order, const void *payload,
                 size_t length);
