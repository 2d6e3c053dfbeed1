// helper
/* Makes the mistake that its argument names, on the last rank. */
#include "check.h"

static const char *wanted;

static bool is(const char *mistake)
{
    return strcmp(wanted, mistake) == 0;
}

static void raise_own_error(void)
{
    int class;
    MPI_Add_error_class(&class);
    MPI_Add_error_string(class, "the mesh is torn");
    MPI_Comm_call_errhandler(MPI_COMM_WORLD, class);
}

static void while_running(void)
{
    printf("last words\n");
    if (is("errors-abort"))
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ABORT);
    if (is("bad-rank") || is("errors-abort"))
        printf("returned %d\n", MPI_Send(NULL, 0, MPI_INT, 99, 0, MPI_COMM_WORLD));
    if (is("own-error"))
        raise_own_error();
    if (strncmp(wanted, "abort=", 6) == 0)
        MPI_Abort(MPI_COMM_SELF, (int)strtol(wanted + 6, NULL, 10));
}

int main(int argc, char **argv)
{
    CHECK_EQ(argc, 2);
    wanted = argv[1];
    if (is("too-early"))
        MPI_Barrier(MPI_COMM_WORLD);
    if (is("early-abort"))
        MPI_Abort(MPI_COMM_WORLD, 9);
    if (is("early-finalize"))
        MPI_Finalize();
    MPI_Init(&argc, &argv);
    if (world_rank() == world_size() - 1)
        while_running();
    MPI_Finalize();
    if (is("too-late"))
        MPI_Barrier(MPI_COMM_WORLD);
    if (is("finalize-twice"))
        MPI_Finalize();
}
