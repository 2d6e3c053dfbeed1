/* cell/platform.h for a thread block.
 *
 * Thread 0 alone runs the cell's program and the protocol. The other threads are its crew: they
 * wait at a barrier, do their share of one job, and meet it at the barrier again. All of them
 * arrive at every barrier, from different places in the code, which the form of barrier.sync
 * without .aligned allows from compute capability 7.0 on.
 *
 * A barrier orders the crew's accesses with thread 0's, and causality order is transitive. So
 * thread 0's acquire and release cover what the crew reads and writes for it.
 */
#include "cell/cuda/block.cuh"
#include "cell/protocol/share.h"

enum { SHARED_FROM = 64 /* bytes */, POLLS_BEFORE_REST = 1 << 14 };

extern __shared__ struct block_state parcell_block[];

bool pc_moc_advance(struct pc_moc_rank *me, bool thorough);

PC_INLINE void meet(void)
{
    asm volatile("barrier.sync 1;" ::: "memory");
}

PC_INLINE struct pc_moc_rank *pc_moc_enter(const char *call)
{
    struct pc_moc_rank *me = &parcell_block->rank;
    if (me->in_body)
        __trap();
    me->call = call;
    return me;
}

PC_INLINE void pc_moc_exit(const struct pc_moc_rank *)
{
}

PC_INLINE uint32_t pc_moc_acquire_mark(const uint32_t *word, bool far)
{
    uint32_t value;
    if (far)
        asm volatile("ld.acquire.sys.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    else
        asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
}

PC_INLINE void pc_moc_release_mark(uint32_t *word, uint32_t value, bool far)
{
    if (far)
        asm volatile("st.release.sys.u32 [%0], %1;" : : "l"(word), "r"(value) : "memory");
    else
        asm volatile("st.release.gpu.u32 [%0], %1;" : : "l"(word), "r"(value) : "memory");
}

PC_INLINE uint64_t pc_moc_acquire(const uint64_t *word, bool far)
{
    uint64_t value;
    if (far)
        asm volatile("ld.acquire.sys.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    else
        asm volatile("ld.acquire.gpu.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
}

PC_INLINE void pc_moc_release(uint64_t *word, uint64_t value, bool far)
{
    if (far)
        asm volatile("st.release.sys.u64 [%0], %1;" : : "l"(word), "l"(value) : "memory");
    else
        asm volatile("st.release.gpu.u64 [%0], %1;" : : "l"(word), "l"(value) : "memory");
}

/* The word is in device memory. */
PC_INLINE uint64_t pc_moc_compare_and_swap(uint64_t *word, uint64_t expected, uint64_t value)
{
    return atomicCAS((unsigned long long *)word, expected, value);
}

/* In PTX, since nvcc 13.0 makes ill-typed code of __isLocal and then refuses to compile it. */
PC_INLINE bool pc_moc_is_on_stack(const void *address)
{
    uint32_t is;
    asm("{ .reg .pred p; isspacep.local p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is) : "l"(address));
    return is;
}

PC_INLINE bool pc_moc_is_in_main_memory(const void *address)
{
    uint32_t is;
    asm("{ .reg .pred p; isspacep.global p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is) : "l"(address));
    return is;
}

PC_INLINE double pc_moc_seconds(void)
{
    uint64_t nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    /* The whole count would leave a double no bits for less than 256 ns. This wraps in 2 years. */
    return (double)(nanoseconds & (((uint64_t)1 << 56) - 1)) * 1e-9;
}

/* A block has its core to itself, and nobody sleeps on a bell. */
PC_INLINE unsigned pc_moc_first_looks(void)
{
    return 64;
}

PC_INLINE void pc_moc_pause(void)
{
}

PC_INLINE void pc_moc_wake(int)
{
}

PC_INLINE void pc_moc_give_way(struct pc_moc_rank *)
{
}

/* No packet that needs these is ever written to a cell's inbox. */
PC_INLINE void pc_moc_forward(const struct pc_moc_packet *, const char *)
{
    __trap();
}

PC_INLINE void pc_moc_host_die(int, const char *)
{
    __trap();
}

PC_NOINLINE void pc_moc_halt(void)
{
    parcell_block->job.kind = JOB_EXIT;
    meet();
    asm volatile("exit;" ::: "memory");
}

/* pc_moc_advance looks at the stop flag every few hundred polls. */
PC_NOINLINE void pc_moc_await(struct pc_moc_rank *me)
{
    enum { LINGERING_NAP = 20000 /* nanoseconds */ };
    for (unsigned polls = 1; !pc_moc_advance(me, me->finished); polls++) {
        if (me->finished || polls % POLLS_BEFORE_REST == 0)
            pc_moc_rest(me);
        if (me->finished)
            __nanosleep(LINGERING_NAP);
    }
}

PC_NOINLINE void copy_together(void *to, const void *from, int64_t bytes)
{
    struct job *job = &parcell_block->job;
    job->kind = JOB_COPY;
    job->to = to;
    job->from = from;
    job->count = bytes;
    meet();
    pc_moc_copy_share(to, from, bytes, 0, THREADS);
    meet();
}

/* Only thread 0 can reach its own stack. */
PC_INLINE void pc_moc_copy(void *to, const void *from, int64_t bytes)
{
    /* The bytes have the user's types, and are moved as others. */
    asm volatile("" ::: "memory");
    if (bytes == 8 && ((uintptr_t)to | (uintptr_t)from) % 8 == 0)
        *(uint64_t *)to = *(const uint64_t *)from;
    else if (bytes <= SHARED_FROM || pc_moc_is_on_stack(to) || pc_moc_is_on_stack(from))
        pc_moc_copy_share(to, from, bytes, 0, 1);
    else
        copy_together(to, from, bytes);
    asm volatile("" ::: "memory");
}

PC_NOINLINE void pc_moc_combine(void *sums, const void *terms, int count, MOC_Datatype type,
                                MOC_Op op)
{
    struct job *job = &parcell_block->job;
    job->kind = JOB_COMBINE;
    job->to = sums;
    job->from = terms;
    job->count = count;
    job->type = type;
    job->op = op;
    meet();
    pc_moc_combine_share(sums, terms, count, type, op, 0, THREADS);
    meet();
}

PC_INLINE void run_share(int64_t count, void (*body)(int index, void *data), void *data)
{
    for (int64_t index = threadIdx.x; index < count; index += THREADS)
        body((int)index, data);
}

PC_NOINLINE void pc_moc_for_each(int count, void (*body)(int index, void *data), void *data)
{
    struct job *job = &parcell_block->job;
    job->kind = JOB_FOR_EACH;
    job->to = data;
    job->count = count;
    job->body = body;
    parcell_block->rank.in_body = true;
    meet();
    run_share(count, body, data);
    meet();
    parcell_block->rank.in_body = false;
}

PC_INLINE void clear_block(void)
{
    for (size_t at = threadIdx.x; at < sizeof *parcell_block; at += THREADS)
        ((char *)parcell_block)[at] = 0;
    __syncthreads();
}

PC_INLINE struct pc_moc_rank *start_block(const struct pc_moc_world *world)
{
    struct pc_moc_rank *me = &parcell_block->rank;
    pc_moc_rank_start(me, world, (int)blockIdx.x + 1,
                      world->annexes + blockIdx.x * world->annex_size);
    me->cell.store = parcell_block + 1;
    return me;
}

/* The whole life of a member of the crew. */
PC_INLINE void serve(void)
{
    const struct job *job = &parcell_block->job;
    for (meet(); job->kind != JOB_EXIT; meet()) {
        if (job->kind == JOB_COPY)
            pc_moc_copy_share(job->to, job->from, job->count, (int)threadIdx.x, THREADS);
        else if (job->kind == JOB_COMBINE)
            pc_moc_combine_share(job->to, job->from, (int)job->count, job->type, job->op,
                                 (int)threadIdx.x, THREADS);
        else
            run_share(job->count, job->body, job->to);
        meet();
    }
}

/* For the arena, which moves blocks only toward its start. No step overlaps itself. */
PC_NOINLINE void memmove(void *to, const void *from, size_t bytes)
{
    int64_t step = (const char *)from - (char *)to;
    for (int64_t at = 0; at < (int64_t)bytes; at += step)
        pc_moc_copy(pc_offset(to, at), pc_offset(from, at), pc_min(step, (int64_t)bytes - at));
}

MOC_API int MOC_Init(int *argc, char ***argv)
{
    return MOC_SUCCESS;
}

MOC_API int MOC_Finalize(void)
{
    return MOC_SUCCESS;
}
