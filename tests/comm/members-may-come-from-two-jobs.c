// ranks: 2
/* Each job numbers the other's processes in its own way, and that must never show. */
#include "check.h"

enum { CHILDREN = 3, EVERYONE = 5 };

/* `wanted` lists the targets by their ranks in the merged communicator. */
static void check_targets(MPI_Comm *comm, int me, const int *wanted, int count)
{
    int heard[EVERYONE];
    MPI_Allgather(&me, 1, MPI_INT, heard, 1, MPI_INT, *comm);
    for (int i = 0; i < count; i++)
        CHECK_EQ(heard[i], wanted[i]);
    MPI_Comm_free(comm);
}

static void mix_the_jobs(MPI_Comm merged)
{
    static const int halves[2][3] = {{4, 2, 0}, {3, 1}}, sizes[2] = {3, 2};
    int me;
    MPI_Comm_rank(merged, &me);
    int side = me % 2;
    MPI_Group all, ours, theirs;
    MPI_Comm_group(merged, &all);
    MPI_Group_incl(all, sizes[side], halves[side], &ours);
    MPI_Group_incl(all, sizes[!side], halves[!side], &theirs);

    MPI_Comm half, comm;
    MPI_Comm_split(merged, side, -me, &half);
    MPI_Intercomm_create(half, 0, merged, halves[!side][0], 0, &comm);
    check_targets(&comm, me, halves[!side], sizes[!side]);
    check_targets(&half, me, halves[side], sizes[side]);
    MPI_Comm_create_group(merged, ours, 0, &comm);
    check_targets(&comm, me, halves[side], sizes[side]);
    MPI_Intercomm_create_from_groups(ours, 0, theirs, 0, "mixed", MPI_INFO_NULL,
                                     MPI_ERRORS_ARE_FATAL, &comm);
    check_targets(&comm, me, halves[!side], sizes[!side]);
    MPI_Group_free(&all);
    MPI_Group_free(&ours);
    MPI_Group_free(&theirs);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm inter, merged;
    MPI_Comm_get_parent(&inter);
    bool is_child = inter != MPI_COMM_NULL;
    if (!is_child)
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, CHILDREN, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter,
                       MPI_ERRCODES_IGNORE);
    MPI_Intercomm_merge(inter, is_child, &merged);
    mix_the_jobs(merged);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&inter);
    MPI_Finalize();
    return 0;
}
