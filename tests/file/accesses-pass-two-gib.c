// ranks: 1
// alone
// One call moves more than 2 GiB, which no system call does, at an offset beyond 4 GiB.
#include "files.h"

#include <sys/mman.h>

enum { PERIOD = 129 << 16, PERIODS = 256 };

/* Every period is the same memory, which spares touching gigabytes of it. */
static unsigned char *repeating_buffer(void)
{
    int fd = memfd_create("period", 0);
    char *all = mmap(NULL, (size_t)PERIOD * PERIODS, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(all != MAP_FAILED && ftruncate(fd, PERIOD) == 0);
    for (size_t i = 0; i < PERIODS; i++)
        CHECK(mmap(all + i * PERIOD, PERIOD, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_FIXED | MAP_POPULATE, fd, 0) != MAP_FAILED);
    close(fd);
    return (unsigned char *)all;
}

int main(void)
{
    const MPI_Count bytes = (MPI_Count)PERIOD * PERIODS - 1, offset = (1LL << 32) + 5;
    MPI_Status status;
    MPI_Init(NULL, NULL);
    unsigned char *data = repeating_buffer(), last;
    fill_pattern(data, PERIOD, 0);
    MPI_File file = open_file("data", SCRATCH_FILE, "");
    MPI_File_write_at_c(file, offset, data, bytes, MPI_BYTE, &status);
    CHECK_EQ(count_in(&status, MPI_BYTE), bytes);
    CHECK_EQ(size_of(file), offset + bytes);
    MPI_File_read_at(file, offset + bytes - 1, &last, 1, MPI_BYTE, &status);
    CHECK_EQ(last, pattern_byte(0, PERIOD - 2));
    memset(data, 0, PERIOD);
    MPI_File_read_at_c(file, offset, data, bytes + 1, MPI_BYTE, &status);
    CHECK_EQ(count_in(&status, MPI_BYTE), bytes);
    CHECK(has_pattern(data, PERIOD, 0));
    MPI_File_close(&file);
    MPI_Finalize();
    return 0;
}
