/* Copies by the kernel, straight between two processes' private memory.
 *
 * Containers and security modules often refuse these, and may start to at any time. After one
 * refusal, a process is not tried again.
 */
#pragma once

#include "base/compiler.h"

enum pc_reach { PC_REACH_UNTRIED, PC_REACH_ALLOWED, PC_REACH_REFUSED };

/* What is known of one other process. All zeros, apart from `process`, at first. */
struct pc_single_copy {
    int process;
    enum pc_reach reach;
};

/* The first time, proves that the pid in the process's seat means that process here too. */
bool pc_single_copy_is_allowed(struct pc_single_copy *other);

/* Returns false if the copy is refused or incomplete. */
bool pc_single_copy(struct pc_single_copy *other, bool write, void *here, uint64_t there,
                    size_t bytes);
