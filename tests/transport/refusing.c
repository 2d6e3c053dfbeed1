// helper
#include "check.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { BYTES = (3 << 20) + 123 };

static void refuse(unsigned call)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {COUNT_OF(rules), rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        _exit(77);
}

/* The argument's letters say what is refused: m, membarrier from the start; r and w, reads and
 * writes, but only after they have been seen to work. The ranks that it has digits for use
 * memory from MPI_Alloc_mem. */
int main(int argc, char **argv)
{
    CHECK_EQ(argc, 2);
    if (strchr(argv[1], 'm'))
        refuse(SYS_membarrier);
    MPI_Init(NULL, NULL);
    char *heap = allocate(BYTES), *shared;
    MPI_Alloc_mem(BYTES, MPI_INFO_NULL, &shared);
    char *data = strchr(argv[1], '0' + world_rank()) ? shared : heap;
    for (unsigned round = 0; round < 8; round++) {
        if (round == 2 && strchr(argv[1], 'r'))
            refuse(SYS_process_vm_readv);
        if (round == 2 && strchr(argv[1], 'w'))
            refuse(SYS_process_vm_writev);
        if ((int)round % 2 == world_rank()) {
            fill_pattern(data, BYTES, round);
            MPI_Send(data, BYTES, MPI_CHAR, 1 - world_rank(), 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(data, BYTES, MPI_CHAR, 1 - world_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            CHECK(has_pattern(data, BYTES, round));
        }
    }
    free(heap);
    MPI_Free_mem(shared);
    MPI_Finalize();
    return 0;
}
