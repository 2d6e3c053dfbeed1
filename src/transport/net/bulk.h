/* Bulk bytes travel as libfabric's tagged messages, and only once their receive is posted.
 *
 * They have no header, so the tag stands in for the job's key: they are used in turn, and none can
 * be worked out without the key. The caller of these holds the network's lock.
 */
#pragma once

#include "transport/net/fabric.h"

/* Returns true if the transfer is whole, and may go to pc_bulk_deliver. */
bool pc_bulk_has_ended(const struct pc_completion *completion);

/* By the lane. It lets go of the lock around the transfer's `done`. */
void pc_bulk_deliver(struct pc_operation *operation);
