/* Batches: making one from a part of an operation, and applying it at the target. */
#pragma once

#include "window/transfer.h"
#include "window/wire.h"

/* A run this long goes as a message. */
enum { PC_LONG_RUN = 16 * 1024 };

struct pc_batch {
    struct pc_order order;
    int64_t bytes; /* of the stream */
    size_t length;
    _Alignas(8) char payload[PC_PACKET_MOST];
};

/* Takes as much of the stream as fits, from the receipt's position. The receipt goes along if the
 * operation has a result. */
void pc_batch_make(struct pc_batch *batch, const struct pc_transfer *transfer,
                   struct pc_receipt receipt);

/* If not, `stray` is the first run that is not. */
bool pc_batch_is_attached(const struct pc_win *win, const struct pc_strip *strips, int count,
                          struct pc_run *stray);

/* The operand follows the strips. `before` has room for a packet, and gets the old contents if the
 * order fetches. Returns the bytes that the strips cover. */
size_t pc_batch_apply(const struct pc_target *self, struct pc_order order,
                      const struct pc_strip *strips, char *before);
