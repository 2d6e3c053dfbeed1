#include "transport/shm/single_copy.h"

#include "base/settings.h"
#include "job/job.h"
#include "transport/shm/shared_memory.h"

#include <string.h>
#include <sys/uio.h>

static bool copy(int process, bool write, void *here, uint64_t there, size_t bytes)
{
    struct iovec local = {here, bytes}, remote = {(void *)(uintptr_t)there, bytes};
    if (process == pc_self.rank) {
        memmove(write ? remote.iov_base : here, write ? here : remote.iov_base, bytes);
        return true;
    }
    pid_t pid = pc_process_seat(process)->pid;
    ssize_t copied = write ? process_vm_writev(pid, &local, 1, &remote, 1, 0)
                           : process_vm_readv(pid, &local, 1, &remote, 1, 0);
    return copied == (ssize_t)bytes;
}

static bool kernel_is_allowed(struct pc_single_copy *other)
{
    if (pc_unlikely(other->reach == PC_REACH_UNTRIED)) {
        const struct pc_seat *seat = pc_process_seat(other->process);
        uint64_t nonce = ~seat->nonce;
        bool proved = pc_setting(PC_SETTING_SINGLE_COPY) != PC_SINGLE_COPY_OFF &&
                      copy(other->process, false, &nonce, seat->nonce_address, sizeof nonce) &&
                      nonce == seat->nonce;
        other->reach = proved ? PC_REACH_ALLOWED : PC_REACH_REFUSED;
    }
    return other->reach == PC_REACH_ALLOWED;
}

uint64_t pc_single_copy_address(const struct pc_single_copy *other, const void *start,
                                int64_t bytes)
{
    bool may_share = other->process < pc_self.size && other->process != pc_self.rank &&
                     pc_setting(PC_SETTING_SINGLE_COPY) != PC_SINGLE_COPY_OFF;
    uint64_t offset = may_share ? pc_shared_memory_offset(start, bytes) : 0;
    /* On aarch64 the top byte of a pointer may hold a tag, which is no part of the address. */
    return offset ? offset | PC_ADDRESS_SHARED : (uintptr_t)start & ~PC_ADDRESS_SHARED;
}

bool pc_single_copy_reaches(struct pc_single_copy *other, uint64_t there)
{
    return pc_address_is_shared(there) || kernel_is_allowed(other);
}

bool pc_single_copy(struct pc_single_copy *other, bool write, void *here, uint64_t there,
                    size_t bytes)
{
    if (pc_address_is_shared(there))
        return pc_shared_memory_copy(write, here, there & ~PC_ADDRESS_SHARED, (int64_t)bytes);
    if (kernel_is_allowed(other) && copy(other->process, write, here, there, bytes))
        return true;
    other->reach = PC_REACH_REFUSED;
    return false;
}
