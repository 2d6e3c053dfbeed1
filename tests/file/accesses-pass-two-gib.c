// ranks: 1
// alone
// env: PARCELL_SUBFILES=3
// One call moves more than 2 GiB, which no system call does, at an offset beyond 4 GiB.
#include "files.h"

int main(void)
{
    const MPI_Count bytes = (1LL << 31) + 4097, step = (1 << 24) + 1, offset = (1LL << 32) + 5;
    MPI_Status status;
    MPI_Init(NULL, NULL);
    unsigned char *data = allocate((size_t)bytes + 1);
    for (MPI_Count at = bytes - 1; at >= 0; at -= step)
        data[at] = pattern_byte(0, (size_t)at);
    MPI_File file = open_file("data", SCRATCH_FILE, "");
    MPI_File_write_at_c(file, offset, data, bytes, MPI_BYTE, &status);
    CHECK_EQ(count_in(&status, MPI_BYTE), bytes);
    CHECK_EQ(size_of(file), offset + bytes);
    for (MPI_Count at = bytes - 1; at >= 0; at -= step)
        data[at] = 0;
    MPI_File_read_at_c(file, offset, data, bytes + 1, MPI_BYTE, &status);
    CHECK_EQ(count_in(&status, MPI_BYTE), bytes);
    for (MPI_Count at = bytes - 1; at >= 0; at -= step)
        CHECK_EQ(data[at], pattern_byte(0, (size_t)at));
    MPI_File_close(&file);
    free(data);
    MPI_Finalize();
    return 0;
}
