#include "transport/shm/shuttle.h"

#include "base/map.h"
#include "base/memory.h"

#include <assert.h>

enum { SENDERS = PC_CHUNKS + 1, RECEIVERS = SENDERS + PC_SHUTTLES };

static_assert(RECEIVERS + PC_SHUTTLES <= 256, "a place fits one byte");

struct pc_shuttles {
    int process;
    struct pc_pool *pool; /* the other's, once it has sent a payload there */
    bool hears_long;      /* payloads from the other */
    int given, held_count;
    uint8_t held[2 * PC_SHUTTLES_GIVEN]; /* as this process would send them; the latest is last */
};

static struct pc_map by_process;
static struct pc_shuttles *given_to[PC_SHUTTLES];
static int spare_count = PC_SHUTTLES;

struct pc_shuttles *pc_shuttles_of(int process)
{
    struct pc_shuttles *shuttles = pc_map_get(&by_process, (uint64_t)process);
    if (!shuttles) {
        shuttles = pc_alloc(sizeof *shuttles);
        shuttles->process = process;
        pc_map_put(&by_process, (uint64_t)process, shuttles);
    }
    return shuttles;
}

void pc_shuttles_forget(int process)
{
    struct pc_shuttles *shuttles = pc_map_get(&by_process, (uint64_t)process);
    if (!shuttles)
        return;
    for (int index = 0; index < PC_SHUTTLES; index++)
        if (given_to[index] == shuttles)
            given_to[index] = NULL;
    spare_count += shuttles->given;
    pc_map_remove(&by_process, (uint64_t)process);
    free(shuttles);
}

static void give_one(struct pc_shuttles *shuttles)
{
    int index = 0;
    while (given_to[index])
        index++;
    given_to[index] = shuttles;
    spare_count--;
    shuttles->given++;
    shuttles->held[shuttles->held_count++] = (uint8_t)(SENDERS + index);
}

void *pc_shuttle_take(struct pc_shuttles *shuttles, unsigned *place)
{
    if (!shuttles->held_count && shuttles->hears_long && shuttles->given < PC_SHUTTLES_GIVEN &&
        spare_count)
        give_one(shuttles);
    if (!shuttles->held_count)
        return NULL;
    *place = shuttles->held[--shuttles->held_count];
    return *place < RECEIVERS ? pc_own_pool()->shuttles[*place - SENDERS]
                              : shuttles->pool->shuttles[*place - RECEIVERS];
}

void pc_shuttles_missed(struct pc_shuttles *shuttles)
{
    shuttles->hears_long = true;
}

const void *pc_chunk_arrived(struct pc_shuttles *shuttles, unsigned place)
{
    if (place >= RECEIVERS)
        return pc_own_pool()->shuttles[place - RECEIVERS];
    if (pc_unlikely(!shuttles->pool)) {
        shuttles->pool = pc_pool_of(shuttles->process);
        shuttles->hears_long = true;
    }
    return pc_place_is_shuttle(place) ? shuttles->pool->shuttles[place - SENDERS]
                                      : shuttles->pool->chunks[place - 1];
}

void pc_chunk_read(struct pc_shuttles *shuttles, unsigned place)
{
    if (pc_place_is_shuttle(place))
        shuttles->held[shuttles->held_count++] =
            (uint8_t)(place < RECEIVERS ? place + PC_SHUTTLES : place - PC_SHUTTLES);
}
