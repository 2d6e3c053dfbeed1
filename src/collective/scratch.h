/* Temporary space for collectives. A few pieces are kept for the next call, because fresh pages
 * cost more than the copy that fills them.
 */
#pragma once

#include "type/data.h"

/* A chain of pieces, or NULL. */
struct pc_scratch;

/* Adds a piece to the chain, and points data->base at it. Returns false if memory ran out. */
bool pc_scratch_take(struct pc_scratch **chain, struct pc_data *data);

/* Describes that failure, and returns the error class. */
PC_COLD int pc_scratch_ran_out(void);

void pc_scratch_give_back(struct pc_scratch *chain);
