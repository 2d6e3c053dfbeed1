// ranks: 2
// alone
#include "check.h"

int main(void)
{
    const MPI_Count bytes = ((MPI_Count)1 << 31) + 100;
    MPI_Init(NULL, NULL);
    bool is_target = world_rank() == 1;
    /* The source's pages stay untouched, and cost nothing. */
    char *source = allocate(bytes), *memory = allocate(is_target ? bytes : 0), last = 0;
    source[0] = 1;
    source[bytes - 1] = 2;
    MPI_Win win;
    MPI_Win_create(memory, is_target ? bytes : 0, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (!is_target)
        MPI_Put_c(source, bytes, MPI_INT8_T, 1, 0, bytes, MPI_INT8_T, win);
    MPI_Win_fence(0, win);

    /* One rank's goes by packets, and the other's directly. */
    MPI_Accumulate_c(source, bytes, MPI_INT8_T, 1, 0, bytes, MPI_INT8_T, MPI_SUM, win);
    MPI_Win_fence(0, win);
    MPI_Get(&last, 1, MPI_INT8_T, 1, bytes - 1, 1, MPI_INT8_T, win);
    MPI_Win_fence(0, win);
    CHECK_EQ(last, 6);
    CHECK(!is_target || (memory[0] == 3 && memory[bytes - 2] == 0));
    MPI_Win_free(&win);
    free(memory);
    free(source);
    MPI_Finalize();
    return 0;
}
