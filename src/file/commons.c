#include "file/commons.h"

#include "base/memory.h"
#include "file/coverage.h"
#include "job/job.h"
#include "transport/net/net.h"

#include <sys/mman.h>

enum { PAGE = 4096 };

static int64_t own_window_size(const struct pc_commons *commons)
{
    return pc_min(commons->window_size, PC_LARGEST_OWN_WINDOW);
}

static int64_t coverage_bytes(int64_t window_size)
{
    return window_size / PC_COVERAGE_PAGE * (int64_t)sizeof(struct pc_coverage);
}

/* A group of windows is their data and then their coverages. */
static int64_t group_bytes(int64_t size, int windows, int coverages)
{
    return pc_round_up(windows * size + coverages * coverage_bytes(size), PAGE);
}

static int64_t shared_windows_start(const struct pc_commons *commons)
{
    size_t desks = (size_t)commons->crew->size * sizeof(struct pc_desk);
    return pc_round_up((int64_t)(sizeof(struct pc_commons_header) + desks), PAGE);
}

static int64_t own_windows_start(const struct pc_commons *commons, int place)
{
    return shared_windows_start(commons) +
           group_bytes(commons->window_size, PC_SHARED_WINDOWS, PC_SHARED_COVERAGES) +
           place * group_bytes(own_window_size(commons), PC_OWN_WINDOWS, PC_OWN_WINDOWS);
}

static size_t total_bytes(const struct pc_commons *commons)
{
    return (size_t)own_windows_start(commons, commons->crew->neighbor_count);
}

static struct pc_window window_of(int64_t start, int64_t size, int windows, int coverages,
                                  int64_t turn)
{
    return (struct pc_window){
        .size = size,
        .turn = turn,
        .data = (uint64_t)(start + turn % windows * size),
        .coverage = (uint64_t)(start + windows * size + turn % coverages * coverage_bytes(size))};
}

struct pc_window pc_commons_own_window(const struct pc_commons *commons, int64_t turn)
{
    return window_of(own_windows_start(commons, commons->crew->place), own_window_size(commons),
                     PC_OWN_WINDOWS, PC_OWN_WINDOWS, turn);
}

struct pc_window pc_commons_shared_window(const struct pc_commons *commons, int64_t turn)
{
    return window_of(shared_windows_start(commons), commons->window_size, PC_SHARED_WINDOWS,
                     PC_SHARED_COVERAGES, turn);
}

static void init_shared_mutex(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

int pc_commons_join(struct pc_commons *commons, const struct pc_crew *crew, int64_t window_size,
                    uint64_t offset)
{
    *commons = (struct pc_commons){
        .segment = &pc_process_job(crew->members[crew->neighbors[0]].process)->segment,
        .crew = crew,
        .window_size = window_size,
        .seat_bells = pc_alloc_array((size_t)crew->neighbor_count, sizeof *commons->seat_bells)};
    for (int i = 0; i < crew->neighbor_count; i++)
        commons->seat_bells[i] = &pc_process_seat(crew->members[crew->neighbors[i]].process)->bell;
    commons->offset = offset ? offset : pc_segment_claim(commons->segment, total_bytes(commons));
    if (commons->offset)
        commons->header = pc_segment_map(commons->segment, commons->offset, total_bytes(commons));
    if (!commons->header)
        return PC_ERR_NO_MEM;
    if (crew->place == 0)
        init_shared_mutex(&commons->header->line.guard);
    return 0;
}

void pc_commons_leave(struct pc_commons *commons)
{
    if (commons->header)
        munmap(commons->header, total_bytes(commons));
    if (commons->offset && commons->crew->place == 0)
        pc_segment_give_back(commons->segment, commons->offset, total_bytes(commons));
    free(commons->seat_bells);
    *commons = (struct pc_commons){0};
}

void pc_sleep_until(struct pc_bell *bell, bool (*holds)(void *argument), void *argument)
{
    while (!holds(argument)) {
        uint32_t armed = pc_bell_arm(bell);
        if (holds(argument))
            return;
        pc_bell_sleep(bell, armed);
    }
}

void pc_commons_wait(const struct pc_commons *commons, bool (*holds)(void *argument),
                     void *argument)
{
    bool needs_network = commons->crew->sites > 1 && !holds(argument);
    if (needs_network)
        pc_net_sleep_begins();
    pc_sleep_until(&pc_commons_own_desk(commons)->bell, holds, argument);
    if (needs_network)
        pc_net_sleep_ends();
}

static bool is_set(void *flag)
{
    return atomic_load((atomic_bool *)flag);
}

void pc_commons_wait_for_flag(const struct pc_commons *commons, atomic_bool *flag)
{
    pc_commons_wait(commons, is_set, flag);
}
