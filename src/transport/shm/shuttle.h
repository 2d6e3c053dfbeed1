/* A shuttle is room for a payload that goes to and fro between two processes.
 *
 * A core writes fastest to the lines that it has just read. So the receiver of a shuttle keeps it
 * for its own next payload to the sender. Exactly one of the two holds it, or else it is on its
 * way; it is never asked back, and a sender that holds none uses its ring or chunks. A process
 * gives a few shuttles from its pool to each pair in which long payloads go both ways, until it has
 * none left.
 *
 * A packet names the place of its payload by a number below 256:
 *
 *   0                        the ring
 *   1 to PC_CHUNKS           the first of some chunks in the sender's pool
 *   the next PC_SHUTTLES     a shuttle in the sender's pool
 *   the next PC_SHUTTLES     a shuttle in the receiver's pool
 */
#pragma once

#include "transport/shm/pool.h"

enum { PC_SHUTTLES_GIVEN = 16 }; /* at most, by one process to one pair */
enum { PC_SHUTTLE_LEAST = 768 }; /* bytes; a shorter payload is as fast in the ring */

/* What this process keeps for one other. It lasts until it is forgotten. */
struct pc_shuttles *pc_shuttles_of(int process);
void pc_shuttles_forget(int process);

static inline bool pc_place_is_shuttle(unsigned place)
{
    return place > PC_CHUNKS;
}

/* The sender's. Returns NULL if it holds none. */
void *pc_shuttle_take(struct pc_shuttles *shuttles, unsigned *place);

/* The receiver's, when a payload that would have suited a shuttle came in the ring. */
void pc_shuttles_missed(struct pc_shuttles *shuttles);

/* The receiver's, for any place but the ring: the payload, and that it is no longer needed. */
const void *pc_chunk_arrived(struct pc_shuttles *shuttles, unsigned place);
void pc_chunk_read(struct pc_shuttles *shuttles, unsigned place);
