#include "file/party.h"

#include "base/lane.h"
#include "file/file.h"
#include "message/progress.h"

#include <stdio.h>

/* The door holds the number of a meeting above the count of its arrivals. */
#define ONE_MEETING ((uint64_t)1 << 24)

static void wake_all(const struct pc_commons *commons)
{
    for (int rank = 0; rank < commons->size; rank++) {
        pc_bell_ring(commons->seat_bells[rank]);
        pc_bell_ring(&pc_commons_desk(commons, rank)->bell);
    }
}

/* The caller's thread keeps messages moving: another rank may need that in order to arrive. */
static void wait_until(struct pc_access *access, bool (*holds)(void *file))
{
    struct pc_file *file = access->file;
    if (access->in_background) {
        pc_sleep_until(&pc_commons_desk(&file->commons, file->commons.rank)->bell, holds, file);
    } else if (!holds(file)) {
        pc_lock();
        pc_lane.call = access->call;
        pc_wait_until(holds, file);
        pc_unlock();
    }
}

static uint64_t arrivals(const struct pc_file *file, uint64_t door)
{
    return door - (file->meetings - 1) * ONE_MEETING;
}

static bool door_is_shut(void *argument)
{
    const struct pc_file *file = argument;
    return arrivals(file, atomic_load(&file->commons.header->door)) >= ONE_MEETING;
}

static bool need_not_wait(void *argument)
{
    const struct pc_file *file = argument;
    return door_is_shut(argument) || atomic_load(&file->queue.independents) > 0;
}

/* Does nothing once all have arrived. */
static void call_off(const struct pc_file *file)
{
    _Atomic uint64_t *door = &file->commons.header->door;
    for (uint64_t seen = atomic_load(door); arrivals(file, seen) < (uint64_t)file->commons.size;)
        if (atomic_compare_exchange_weak(door, &seen, file->meetings * ONE_MEETING)) {
            wake_all(&file->commons);
            return;
        }
}

/* Returns true for the last to arrive. */
static bool arrive(const struct pc_file *file)
{
    _Atomic uint64_t *door = &file->commons.header->door;
    for (uint64_t seen = atomic_load(door); arrivals(file, seen) < ONE_MEETING;)
        if (atomic_compare_exchange_weak(door, &seen, seen + 1))
            return arrivals(file, seen + 1) == (uint64_t)file->commons.size;
    return false;
}

bool pc_party_meet(struct pc_party *party, struct pc_stake stake, pc_planner *planner)
{
    struct pc_file *file = party->access->file;
    struct pc_commons_header *header = file->commons.header;
    pc_commons_desk(&file->commons, file->commons.rank)->stake = stake;
    file->meetings++;
    if (arrive(file)) {
        header->plan = planner(party->access);
        atomic_store(&header->planned, file->meetings);
        atomic_store(&header->door, file->meetings * ONE_MEETING);
        wake_all(&file->commons);
    }
    wait_until(party->access, need_not_wait);
    call_off(file);
    wait_until(party->access, door_is_shut);

    /* No later plan can be made without this rank. */
    if (atomic_load(&header->planned) != file->meetings)
        return false;
    party->plan = header->plan;
    return true;
}

int pc_party_stay_away(struct pc_access *access)
{
    access->file->meetings++;
    call_off(access->file);
    return 0;
}

static bool all_have_stepped(void *argument)
{
    const struct pc_file *file = argument;
    return atomic_load(&file->commons.header->steps) >= file->steps * (uint64_t)file->commons.size;
}

int64_t pc_party_step(struct pc_party *party, int64_t next, int error)
{
    struct pc_file *file = party->access->file;
    const struct pc_commons *commons = &file->commons;
    struct pc_desk *own = pc_commons_desk(commons, commons->rank);
    uint64_t parity = ++file->steps % 2;
    int news = party->error ? 0 : error;
    own->standings[parity] = (struct pc_standing){next, news};
    if (news)
        snprintf(own->failure, sizeof own->failure, "%s", pc_failure());
    if (atomic_fetch_add(&commons->header->steps, 1) + 1 == file->steps * (uint64_t)commons->size)
        wake_all(commons);
    wait_until(party->access, all_have_stepped);
    for (int rank = 0; rank < commons->size; rank++) {
        const struct pc_desk *desk = pc_commons_desk(commons, rank);
        next = pc_min(next, desk->standings[parity].next);
        if (desk->standings[parity].error && !party->error) {
            party->failure = desk->failure;
            party->error = desk->standings[parity].error;
        }
    }
    return next;
}
