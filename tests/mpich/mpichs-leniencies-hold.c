// ranks: 2
/* The standard does not promise these, but programs that were tested on MPICH rely on them. */
#include "check.h"

static void nothing_needs_no_type(void)
{
    CHECK_EQ(MPI_Sendrecv(NULL, 0, MPI_DATATYPE_NULL, 0, 0, NULL, 0, MPI_DATATYPE_NULL, 0, 0,
                          MPI_COMM_SELF, MPI_STATUS_IGNORE),
             MPI_SUCCESS);
    CHECK_ERROR(MPI_Send("", 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_SELF), MPI_ERR_TYPE, "NULL");
    CHECK_ERROR(MPI_Allreduce(NULL, NULL, 0, MPI_DATATYPE_NULL, MPI_SUM, MPI_COMM_SELF),
                MPI_ERR_TYPE, "NULL");
}

static void bytes_accumulate_as_numbers(void)
{
    unsigned char *cell, added = 200;
    MPI_Win win;
    MPI_Win_allocate(1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &win);
    *cell = 1;
    MPI_Win_fence(0, win);
    MPI_Accumulate(&added, 1, MPI_BYTE, 0, 0, 1, MPI_BYTE, MPI_SUM, win);
    MPI_Win_fence(0, win);
    CHECK_EQ(*cell, world_rank() ? 1 : 401 % 256);
    MPI_Win_free(&win);
}

static void a_key_needs_no_room_for_its_end(void)
{
    char longest[MPI_MAX_INFO_KEY + 1] = "", key[MPI_MAX_INFO_KEY + 1] = {[MPI_MAX_INFO_KEY] = '#'};
    MPI_Info info;
    MPI_Info_create(&info);
    memset(longest, 'x', MPI_MAX_INFO_KEY);
    CHECK_EQ(MPI_Info_set(info, longest, "value"), MPI_SUCCESS);
    MPI_Info_get_nthkey(info, 0, key);
    CHECK_TEXT(key, longest + 1);
    CHECK_EQ(key[MPI_MAX_INFO_KEY], '#');
    MPI_Info_free(&info);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    nothing_needs_no_type();
    bytes_accumulate_as_numbers();
    a_key_needs_no_room_for_its_end();
    return MPI_Finalize();
}
