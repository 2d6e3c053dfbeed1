/* A sender's pool: chunks and shuttles for long payloads, and the claim words of its offers.
 *
 * A process claims its pool from its own segment on first use, and says where in its seat.
 */
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>

/* A payload takes up to four chunks in a row, or one shuttle; see shuttle.h. */
enum { PC_CHUNK_BYTES = 8192, PC_CHUNKS = 128, PC_LARGEST_FRAGMENT = 4 * PC_CHUNK_BYTES };
enum { PC_SHUTTLE_BYTES = 16384, PC_SHUTTLES = 63 };
enum { PC_CLAIMS = 65536 };

struct pc_pool {
    char chunks[PC_CHUNKS][PC_CHUNK_BYTES];
    char shuttles[PC_SHUTTLES][PC_SHUTTLE_BYTES];
    _Atomic uint64_t claims[PC_CLAIMS];
};

struct pc_pool *pc_own_pool(void);

/* Of a process that has sent a packet which refers to its pool. */
struct pc_pool *pc_pool_of(int process);

/* Unmaps it, if it is mapped. */
void pc_pool_forget(int process);
