/* A concentrator's side of the transfers that come from other sites.
 *
 * An order is one transfer, whole in one memo, and gets one receipt. The value of both is the
 * record's place at the requester's desk. Orders for the storage join the concentrator's queue.
 * Those for its shared window are served as they arrive: the party's steps keep them in their
 * round.
 */
#pragma once

#include "file/comb.h"
#include "file/memo.h"
#include "file/transfer.h"
#include "transport/net/aside.h"

/* The packed bytes follow the combs, if the operation delivers any. */
struct pc_order_memo {
    struct pc_memo memo;
    int32_t operation, comb_count;
    int64_t base; /* of the window, in the file */
    int64_t turn; /* which shared window */
    struct pc_comb combs[];
};

struct pc_receipt_memo {
    struct pc_memo memo;
    struct pc_outcome result;
    int64_t size;
    char packed[]; /* if the operation fetches, and has not failed */
};

/* The most data in one order or receipt. The rest of a memo is room for the combs. */
static inline int64_t pc_order_most_bytes(void)
{
    return (int64_t)(pc_aside_most() - pc_aside_most() / 16);
}

static inline int pc_order_most_combs(void)
{
    size_t room = pc_aside_most() / 16 - sizeof(struct pc_order_memo);
    return (int)pc_min((int64_t)(room / sizeof(struct pc_comb)), PC_MOST_COMBS);
}

pc_memo_receiver pc_service_receive;
