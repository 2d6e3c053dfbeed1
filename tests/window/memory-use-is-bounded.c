// ranks: 2
#include "windows.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <sys/stat.h>

enum { MIB = 1 << 20 };

static long heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

static long mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    long count = 0;
    for (char line[512]; fgets(line, sizeof line, maps);)
        count += strstr(line, "memfd:parcell") != NULL;
    fclose(maps);
    return count;
}

static long segment_bytes(void)
{
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder);
    struct stat facts = {0};
    for (struct dirent *entry; (entry = readdir(folder));) {
        char name[64] = "";
        if (readlinkat(dirfd(folder), entry->d_name, name, sizeof name - 1) > 0 &&
            strstr(name, "memfd:parcell"))
            fstatat(dirfd(folder), entry->d_name, &facts, 0);
    }
    closedir(folder);
    CHECK(facts.st_blocks > 0);
    return facts.st_blocks * 512;
}

static void churn(int rounds)
{
    for (int i = 0; i < rounds * FLAVORS; i++) {
        struct window w = open_window(i % FLAVORS, 100000);
        MPI_Win_lock_all(0, w.win);
        CHECK_EQ(fetch_and_op(&w, 1, 1 - world_rank(), 0, MPI_SUM), 0);
        MPI_Win_unlock_all(w.win);
        close_window(&w);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

/* A leak grows the heap in every stretch. The library's spares grow it once, and timing decides
 * in which. */
static void freed_windows_leave_nothing(void)
{
    churn(20);
    long least_growth = LONG_MAX, maps = mappings(), shared = segment_bytes();
    for (int stretch = 0; stretch < 3; stretch++) {
        long heap = heap_bytes();
        churn(repeats(100));
        long growth = heap_bytes() - heap;
        least_growth = growth < least_growth ? growth : least_growth;
    }
    CHECK(least_growth < 8 * 1024L);
    CHECK(mappings() - maps < 4);
    CHECK(segment_bytes() - shared < MIB / 2);
}

/* The target sleeps at first, so nothing but the origin's own limit holds the origin back. */
static void a_flood_is_not_queued(void)
{
    enum { FLOOD = 400000 };
    struct window w = open_window(OVER_MALLOC, sizeof(long));
    MPI_Win_lock_all(MPI_MODE_NOCHECK, w.win);
    long one = 1, heap = heap_bytes();
    if (world_rank() == 1)
        usleep(100000);
    for (int i = 0; i < FLOOD && world_rank() == 0; i++) {
        MPI_Accumulate(&one, 1, MPI_LONG, 1, 0, 1, MPI_LONG, MPI_SUM, w.win);
        CHECK(i % 10000 || heap_bytes() - heap < MIB);
    }
    MPI_Win_unlock_all(w.win);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(*(long *)w.memory, world_rank() * FLOOD);
    close_window(&w);
}

/* Each window would fit alone. None is touched. */
static void promises_add_up(void)
{
    MPI_Aint sixteenth = sysconf(_SC_PHYS_PAGES) / 16 * sysconf(_SC_PAGESIZE);
    MPI_Win wins[256];
    void *base;
    int made = 0, error = MPI_SUCCESS;
    char mode[4] = "";
    FILE *file = fopen("/proc/sys/vm/overcommit_memory", "r");
    bool strict = file && fgets(mode, sizeof mode, file) && mode[0] == '2';
    if (file)
        fclose(file);
    if (strict)
        return;
    return_errors();
    while (!error && made < COUNT_OF(wins)) {
        error = MPI_Win_allocate(world_rank() ? 0 : sixteenth, 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                                 &base, &wins[made]);
        made += !error;
    }
    CHECK_ERROR(error, MPI_ERR_NO_MEM, "can spare only");
    while (made > 0)
        MPI_Win_free(&wins[--made]);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    freed_windows_leave_nothing();
    a_flood_is_not_queued();
    promises_add_up();
    MPI_Finalize();
    return 0;
}
