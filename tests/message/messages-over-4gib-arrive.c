// ranks: 2
// alone
#include "check.h"

#include <sys/mman.h>

/* A buffer is one small file mapped again and again, with a few pages of its own at the end, so the
 * offsets are huge and the memory is not. */
enum { PERIOD = 1 << 22, TAIL = 1 << 16 };

static const size_t BODY = ((size_t)4 << 30) + PERIOD;

static char *map_huge(void)
{
    char *base = mmap(NULL, BODY + TAIL, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    int fd = memfd_create("period", 0);
    CHECK(base != MAP_FAILED && fd >= 0 && ftruncate(fd, PERIOD) == 0);
    for (size_t at = 0; at < BODY; at += PERIOD)
        CHECK(mmap(base + at, PERIOD, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE,
                   fd, 0) != MAP_FAILED);
    close(fd);
    return base;
}

int main(void)
{
    MPI_Init(NULL, NULL);
    char *data = map_huge();
    /* A standard send may use the kernel's copy; one from a type with a gap takes the pipeline. */
    MPI_Datatype with_gap;
    MPI_Type_create_hindexed_c(2, (MPI_Count[]){(MPI_Count)BODY, TAIL / 2},
                               (MPI_Count[]){0, (MPI_Count)BODY + TAIL / 2}, MPI_CHAR, &with_gap);
    MPI_Type_commit(&with_gap);
    for (unsigned gap = 0; gap < 2; gap++) {
        MPI_Count bytes = (MPI_Count)BODY + TAIL / 2, large;
        MPI_Status status;
        int small;
        if (world_rank() == 0) {
            fill_pattern(data, PERIOD, gap);
            fill_pattern(data + BODY + gap * TAIL / 2, TAIL / 2, gap + 2);
            MPI_Send_c(data, gap ? 1 : bytes, gap ? with_gap : MPI_CHAR, 1, 0, MPI_COMM_WORLD);
            continue;
        }
        MPI_Recv_c(data, bytes + 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_CHAR, &small);
        MPI_Get_count_c(&status, MPI_CHAR, &large);
        CHECK(small == MPI_UNDEFINED && large == bytes && data[bytes] == 0);
        CHECK(has_pattern(data, PERIOD, gap) && has_pattern(data + BODY, TAIL / 2, gap + 2));
    }
    MPI_Type_free(&with_gap);
    MPI_Finalize();
    return 0;
}
