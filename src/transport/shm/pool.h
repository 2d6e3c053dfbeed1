/* A sender's pool: chunks for long payloads, and the claim words of its offers.
 *
 * A process claims its pool from its own segment on first use, and says where in its seat.
 */
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>

enum { PC_CHUNK_BYTES = 32 * 1024, PC_CHUNKS = 64, PC_CLAIMS = 65536 };

struct pc_pool {
    char chunks[PC_CHUNKS][PC_CHUNK_BYTES];
    _Atomic uint64_t claims[PC_CLAIMS];
};

struct pc_pool *pc_own_pool(void);

/* Of a process that has sent a packet which refers to its pool. */
struct pc_pool *pc_pool_of(int process);

/* Unmaps it, if it is mapped. */
void pc_pool_forget(int process);
