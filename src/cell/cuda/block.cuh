/* What the library keeps in a block's shared memory. The host needs its size. */
#include "cell/protocol/rank.h"

enum { THREADS = 256 };

enum job_kind { JOB_COPY, JOB_COMBINE, JOB_FOR_EACH, JOB_EXIT };

struct job {
    enum job_kind kind;
    void *to;
    const void *from;
    int64_t count;
    MOC_Datatype type;
    MOC_Op op;
    void (*body)(int index, void *data);
};

/* The start of the block's dynamic shared memory. The user's store follows it. */
struct __attribute__((aligned(16))) block_state {
    struct pc_moc_rank rank;
    struct job job;
};

_Static_assert(sizeof(struct block_state) <= PC_MOC_STORE_SHARE, "a cell is small");
