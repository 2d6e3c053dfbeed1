/* Batches: making one from a part of an operation, and applying it at the target. */
#pragma once

#include "window/transfer.h"
#include "window/wire.h"

struct pc_batch {
    struct pc_order order;
    int64_t bytes; /* of the stream */
    size_t length;
    _Alignas(8) char payload[PC_BATCH_MOST];
};

/* Takes as much of the stream as fits in `room` bytes, from `at`. */
void pc_batch_make(struct pc_batch *batch, const struct pc_transfer *transfer, int64_t at,
                   int64_t room);

/* What is wrong with a batch that has arrived, or NULL. The functions below rely on this check. */
const char *pc_batch_flaw(const struct pc_win *win, struct pc_order order,
                          const struct pc_strip *strips, int64_t most);

/* Whether it is inside this rank's window. In a dynamic window, any addresses are. */
bool pc_run_is_inside(const struct pc_win *win, struct pc_run run);

/* If not, `stray` is the first run that is not. */
bool pc_batch_is_attached(const struct pc_win *win, const struct pc_strip *strips, int count,
                          struct pc_run *stray);

/* The operand follows the strips. `before` has room for a batch, and gets the old contents if the
 * order fetches. Returns the bytes that the strips cover. */
size_t pc_batch_apply(const struct pc_target *self, struct pc_order order,
                      const struct pc_strip *strips, char *before);
