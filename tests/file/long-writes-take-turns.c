// ranks: 2
// threads
// While another rank is in a long write, one of any length and alignment puts every byte in its
// place, and a full disk or bad memory is an error.
#include "disk.h"
#include "files.h"
#include "random.h"

#include <sys/mman.h>

enum { STEP = 256 << 10, MOST = 20 * STEP, SPAN = 2 * MOST, ROUNDS = 12 };

static unsigned char out[SPAN], model[SPAN], in[SPAN];

static void write_at_random(MPI_File file)
{
    struct random random = random_stream(0);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Status status;
        int length = STEP + (round < 3 ? round - 1 : random_between(&random, 0, MOST - STEP));
        int offset = round % 2 ? random_between(&random, 0, MOST) : round * STEP;
        const unsigned char *bytes = out + random_between(&random, 0, MOST);
        disk.most_bytes = round % 3 ? 0 : 100003;
        CHECK_EQ(MPI_File_write_at(file, offset, bytes, length, MPI_BYTE, &status), MPI_SUCCESS);
        CHECK_EQ(count_in(&status, MPI_BYTE), length);
        disk.most_bytes = 0;
        memcpy(model + offset, bytes, (size_t)length);
        MPI_File_read_at(file, 0, in, SPAN, MPI_BYTE, &status);
        CHECK(memcmp(in, model, SPAN) == 0);
    }
}

static void fail_to_write(MPI_File file)
{
    disk.write_error = ENOSPC;
    CHECK_ERROR(MPI_File_write_at(file, 0, out, MOST, MPI_BYTE, MPI_STATUS_IGNORE),
                MPI_ERR_NO_SPACE, "data");
    disk.write_error = 0;

    char *memory = mmap(NULL, MOST, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED && mprotect(memory + STEP, STEP, PROT_NONE) == 0);
    CHECK_ERROR(MPI_File_write_at(file, 0, memory, MOST, MPI_BYTE, MPI_STATUS_IGNORE), MPI_ERR_IO,
                "Bad address");
    munmap(memory, MOST);
}

int main(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Init(NULL, NULL);
    MPI_File file = open_file("data", SCRATCH_FILE, "");
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    fill_pattern(out, SPAN, 1);

    if (world_rank() == 0) {
        disk.holds_writes = true;
        MPI_File_iwrite_at(file, SPAN, out, STEP, MPI_BYTE, &request);
        while (!disk.has_held_one)
            sched_yield();
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == 1) {
        write_at_random(file);
        fail_to_write(file);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    disk.holds_writes = false;
    CHECK_EQ(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK_EQ(MPI_File_close(&file), MPI_SUCCESS);
    return MPI_Finalize();
}
