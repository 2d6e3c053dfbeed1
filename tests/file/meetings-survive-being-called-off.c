// ranks: 5
// threads
// env: PARCELL_PRETEND_HOSTS=3
// Ranks that are late, that queue independent accesses behind collective ones, or whose arguments
// are refused, never leave the others waiting or out of step, and lose no byte.
#include "files.h"
#include "random.h"

#include <time.h>

enum { ROUNDS = 40, AT_ONCE = 3, PIECE = 24, BYTES = 100 * PIECE };

static unsigned char out[AT_ONCE][BYTES], in[AT_ONCE][BYTES];
static struct random dice;

static bool sometimes(int one_in)
{
    return random_between(&dice, 1, one_in) == 1;
}

static void dawdle(MPI_File file)
{
    unsigned char byte;
    if (sometimes(4))
        nanosleep(&(struct timespec){.tv_nsec = random_between(&dice, 0, 300000)}, NULL);
    if (sometimes(12))
        CHECK_EQ(MPI_File_read_at(file, 0, &byte, 1, MPI_BYTE, MPI_STATUS_IGNORE), MPI_SUCCESS);
}

static int start(MPI_File file, bool writes, int slot, MPI_Offset at, MPI_Request *request)
{
    return writes ? MPI_File_iwrite_at_all(file, at, out[slot], BYTES, MPI_BYTE, request)
                  : MPI_File_iread_at_all(file, at, in[slot], BYTES, MPI_BYTE, request);
}

static void move_all(MPI_File file, bool writes)
{
    MPI_Request requests[AT_ONCE];
    for (int slot = 0; slot < AT_ONCE; slot++) {
        MPI_Offset at = (MPI_Offset)slot * BYTES;
        dawdle(file);
        if (!sometimes(30)) {
            CHECK_EQ(start(file, writes, slot, at, &requests[slot]), MPI_SUCCESS);
            continue;
        }
        CHECK_ERROR(start(file, writes, slot, INT64_MAX, &requests[slot]), MPI_ERR_ARG, "outside");
        if (writes)
            MPI_File_iwrite_at(file, at, out[slot], BYTES, MPI_BYTE, &requests[slot]);
        else
            MPI_File_iread_at(file, at, in[slot], BYTES, MPI_BYTE, &requests[slot]);
    }
    dawdle(file);
    CHECK_EQ(MPI_Waitall(AT_ONCE, requests, MPI_STATUSES_IGNORE), MPI_SUCCESS);
}

static void run_rounds(const char *hints)
{
    MPI_File file = open_file("data", SCRATCH_FILE, hints);
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    interleave(file, PIECE);
    for (int round = 0; round < ROUNDS; round++) {
        fill_pattern(out, sizeof out, (unsigned)(round * world_size() + world_rank()));
        move_all(file, true);
        move_all(file, false);
        CHECK(memcmp(in, out, sizeof out) == 0);
    }
    CHECK_EQ(MPI_File_close(&file), MPI_SUCCESS);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    dice = random_stream((uint64_t)world_rank());
    run_rounds("");
    run_rounds("parcell_subfiles=3 parcell_stripe_size=1000 cb_buffer_size=8192");
    MPI_Finalize();
    return 0;
}
