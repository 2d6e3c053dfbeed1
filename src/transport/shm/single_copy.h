/* Copies straight between two processes' buffers: a plain copy if the other's is in shared memory,
 * and otherwise by the kernel.
 *
 * Containers and security modules often refuse the kernel's, and may start to at any time. After
 * one refusal, a process is not tried again.
 */
#pragma once

#include "base/compiler.h"

enum pc_copy_reach { PC_REACH_UNTRIED, PC_REACH_ALLOWED, PC_REACH_REFUSED };

/* What is known of one other process. All zeros, apart from `process`, at first. */
struct pc_single_copy {
    int process;
    enum pc_copy_reach reach;
};

/* Marks an address that is an offset in the job's segment. */
#define PC_ADDRESS_SHARED ((uint64_t)1 << 63)

static inline bool pc_address_is_shared(uint64_t address)
{
    return address & PC_ADDRESS_SHARED;
}

/* What the other process must call this one's bytes. */
uint64_t pc_single_copy_address(const struct pc_single_copy *other, const void *start,
                                int64_t bytes);

/* The first time that it needs the kernel, proves that the pid in the process's seat means that
 * process here too. */
bool pc_single_copy_reaches(struct pc_single_copy *other, uint64_t there);

/* Returns false if the copy is refused or incomplete. */
bool pc_single_copy(struct pc_single_copy *other, bool write, void *here, uint64_t there,
                    size_t bytes);
