// ranks: 2
// alone
#include "check.h"

static const MPI_Count BYTES = ((MPI_Count)1 << 31) + 4099, STEP = 65521;

static void mark(unsigned char *memory, int seed)
{
    for (MPI_Count at = BYTES - 1; at >= 0; at -= STEP)
        memory[at] = (unsigned char)(at % 101 + seed);
}

static void expect(const unsigned char *memory, int times, int plus)
{
    for (MPI_Count at = BYTES - 1; at >= 0; at -= STEP)
        CHECK_EQ(memory[at], at % 101 * times + plus);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    unsigned char *memory = allocate((size_t)BYTES);
    MPI_Request request;
    mark(memory, world_rank() + 1);
    MPI_Bcast_c(memory, BYTES, MPI_UINT8_T, 1, MPI_COMM_WORLD);
    expect(memory, 1, 2);
    MPI_Iallreduce_c(MPI_IN_PLACE, memory, BYTES, MPI_UINT8_T, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect(memory, 2, 4);
    free(memory);
    return MPI_Finalize();
}
