#include "file/commons.h"

#include "base/memory.h"
#include "file/coverage.h"
#include "job/job.h"

#include <sys/mman.h>

enum { PAGE = 4096, LARGEST_OWN_WINDOW = 256 << 10 };

static int64_t own_window_size(const struct pc_commons *commons)
{
    return pc_min(commons->window_size, LARGEST_OWN_WINDOW);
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
    size_t desks = (size_t)commons->size * sizeof(struct pc_desk);
    return pc_round_up((int64_t)(sizeof(struct pc_commons_header) + desks), PAGE);
}

static int64_t own_windows_start(const struct pc_commons *commons, int rank)
{
    return shared_windows_start(commons) +
           group_bytes(commons->window_size, PC_SHARED_WINDOWS, PC_SHARED_COVERAGES) +
           rank * group_bytes(own_window_size(commons), PC_OWN_WINDOWS, PC_OWN_WINDOWS);
}

static size_t total_bytes(const struct pc_commons *commons)
{
    return (size_t)own_windows_start(commons, commons->size);
}

static struct pc_window window_of(int64_t start, int64_t size, int windows, int coverages,
                                  int64_t turn)
{
    return (struct pc_window){
        .size = size,
        .data = (uint64_t)(start + turn % windows * size),
        .coverage = (uint64_t)(start + windows * size + turn % coverages * coverage_bytes(size))};
}

struct pc_window pc_commons_own_window(const struct pc_commons *commons, int64_t turn)
{
    return window_of(own_windows_start(commons, commons->rank), own_window_size(commons),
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

int pc_commons_join(struct pc_commons *commons, const struct pc_group *group, int64_t window_size,
                    uint64_t offset)
{
    *commons = (struct pc_commons){
        .segment = &pc_process_job(pc_group_process(group, 0))->segment,
        .rank = group->rank,
        .size = group->size,
        .window_size = window_size,
        .seat_bells = pc_alloc_array((size_t)group->size, sizeof *commons->seat_bells)};
    for (int rank = 0; rank < group->size; rank++)
        commons->seat_bells[rank] = &pc_process_seat(pc_group_process(group, rank))->bell;
    commons->offset = offset ? offset : pc_segment_claim(commons->segment, total_bytes(commons));
    if (commons->offset)
        commons->header = pc_segment_map(commons->segment, commons->offset, total_bytes(commons));
    if (!commons->header)
        return PC_ERR_NO_MEM;
    if (commons->rank == 0)
        init_shared_mutex(&commons->header->atomicity);
    return 0;
}

void pc_commons_leave(struct pc_commons *commons)
{
    if (commons->header)
        munmap(commons->header, total_bytes(commons));
    if (commons->offset && commons->rank == 0)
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
