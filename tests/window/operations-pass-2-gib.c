// ranks: 2
// alone
#include "windows.h"

int main(void)
{
    const MPI_Count bytes = ((MPI_Count)1 << 31) + 100;
    MPI_Init(NULL, NULL);
    bool is_origin = world_rank() == 0;
    for (int mapped = 0; mapped < 2; mapped++) {
        MPI_Win win;
        MPI_Aint size = is_origin ? 0 : bytes;
        /* The origin's pages stay untouched, and cost nothing. */
        char *own = allocate(is_origin || !mapped ? bytes : 0), *memory = own, last = 0;
        if (mapped)
            MPI_Win_allocate(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
        else
            MPI_Win_create(memory, size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
        if (is_origin) {
            own[0] = 1;
            own[bytes - 1] = 2;
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
            MPI_Put_c(own, bytes, MPI_INT8_T, 1, 0, bytes, MPI_INT8_T, win);
            MPI_Win_flush(1, win);
            MPI_Accumulate_c(own, bytes, MPI_INT8_T, 1, 0, bytes, MPI_INT8_T, MPI_SUM, win);
            MPI_Fetch_and_op(own, &last, MPI_INT8_T, 1, bytes - 1, MPI_SUM, win);
            MPI_Win_unlock(1, win);
            CHECK_EQ(last, 4);
        }
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK(is_origin || (memory[0] == 2 && memory[bytes - 2] == 0 && memory[bytes - 1] == 5));
        MPI_Win_free(&win);
        free(own);
    }
    MPI_Finalize();
    return 0;
}
