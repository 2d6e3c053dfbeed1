#include "transport/shm/pool.h"

#include "base/error.h"
#include "base/map.h"
#include "job/job.h"

#include <sys/mman.h>

static struct pc_pool *own;
static struct pc_map mapped; /* by process */

struct pc_pool *pc_pool_of(int process)
{
    struct pc_pool *pool = pc_map_get(&mapped, (uint64_t)process);
    if (pc_likely(pool))
        return pool;
    uint64_t offset = pc_process_seat(process)->pool;
    if (!offset)
        pc_die("process %d has named a place in its pool, and has none.", process);
    pool = pc_segment_map(&pc_process_job(process)->segment, offset, sizeof *pool);
    if (!pool)
        pc_die("%s", pc_failure());
    pc_map_put(&mapped, (uint64_t)process, pool);
    return pool;
}

struct pc_pool *pc_own_pool(void)
{
    if (pc_likely(own))
        return own;
    pc_self.seat->pool = pc_segment_claim(&pc_self.job->segment, sizeof *own);
    if (!pc_self.seat->pool)
        pc_die("%s", pc_failure());
    own = pc_pool_of(pc_self.rank);
    return own;
}

void pc_pool_forget(int process)
{
    struct pc_pool *pool = pc_map_get(&mapped, (uint64_t)process);
    if (pool)
        munmap(pool, sizeof *pool);
    pc_map_remove(&mapped, (uint64_t)process);
}
