// ranks: 5
// env: PARCELL_PRETEND_HOSTS=3
#include "members.h"

#define RESOURCE "mpi_hw_resource_type"

static int me;

/* Real hosts differ in name, and pretended ones are blocks of ranks. */
static struct members on_my_host(void)
{
    char names[5][MPI_MAX_PROCESSOR_NAME] = {0};
    int length, size = world_size();
    const char *setting = getenv("PARCELL_PRETEND_HOSTS");
    long pretended = setting ? strtol(setting, NULL, 10) : 1;
    MPI_Get_processor_name(names[me], &length);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, names, sizeof *names, MPI_CHAR, MPI_COMM_WORLD);
    struct members members = {0};
    for (int rank = size - 1; rank >= 0; rank--)
        if (!strcmp(names[rank], names[me]) && rank * pretended / size == me * pretended / size)
            members.ranks[members.size++] = rank;
    return members;
}

static MPI_Comm split(int type, MPI_Info info)
{
    MPI_Comm comm;
    MPI_Comm_split_type(MPI_COMM_WORLD, type, -me, info, &comm);
    return comm;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    me = world_rank();
    struct members neighbours = on_my_host();
    MPI_Comm comm = split(MPI_COMM_TYPE_SHARED, MPI_INFO_NULL);
    check_and_free(&comm, &neighbours, NULL);

    MPI_Info info = info_with(RESOURCE, "mpi_shared_memory");
    comm = split(MPI_COMM_TYPE_RESOURCE_GUIDED, info);
    check_and_free(&comm, &neighbours, NULL);

    MPI_Info_set(info, RESOURCE, "hwloc://Machine");
    comm = split(MPI_COMM_TYPE_HW_GUIDED, info);
    if (comm != MPI_COMM_NULL) /* there is hwloc */
        check_and_free(&comm, &neighbours, NULL);

    if (neighbours.size < world_size()) {
        comm = split(MPI_COMM_TYPE_HW_UNGUIDED, info);
        check_and_free(&comm, &neighbours, NULL);
        CHECK_TEXT(value_in(info, RESOURCE), "mpi_shared_memory");
    }
    MPI_Info_free(&info);
    return MPI_Finalize();
}
