// helper
/* A rank that behaves as its arguments say: rank MODE [VICTIM [NUMBER]]. */
#include "check.h"

#include <signal.h>

static int rank, number;
static bool is_victim;

static void hello(void)
{
    int sum, *appnum, found;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQ(sum, world_size() * (world_size() - 1) / 2);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &appnum, &found);
    printf("%d of %d, program %d\n", rank, world_size(), found ? *appnum : -1);
}

static void die_of_signal(void)
{
    printf("last words of %d\n", rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (is_victim) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void exit_early(void)
{
    if (is_victim)
        _exit(number);
}

static void abort_job(void)
{
    if (is_victim)
        MPI_Abort(MPI_COMM_WORLD, number);
}

static void hang(void)
{
    printf("ready %d\n", (int)getpid());
    for (;;)
        pause();
}

static void run_child(void)
{
    CHECK_EQ(system(getenv("CHILD")), 0);
}

static void show_errhandler(void)
{
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    puts(handler == MPI_ERRORS_RETURN ? "returns" : "ends");
}

static void show_maxprocs(void)
{
    char value[16];
    int length = sizeof value, found;
    MPI_Info_get_string(MPI_INFO_ENV, "maxprocs", &length, value, &found);
    printf("%d: %s\n", rank, found ? value : "none");
}

static void write_to_closed_streams(void)
{
    CHECK(write(STDOUT_FILENO, "out", 3) < 0 && write(STDERR_FILENO, "err", 3) < 0);
}

/* The others outlast by far the moment that ranks get once a job has failed. */
static int fail_late(void)
{
    if (is_victim)
        return number;
    usleep(400000);
    puts("finished");
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"hello", hello},
                 {"signal", die_of_signal},
                 {"exit", exit_early},
                 {"abort", abort_job},
                 {"hang", hang},
                 {"child", run_child},
                 {"errhandler", show_errhandler},
                 {"maxprocs", show_maxprocs},
                 {"closed", write_to_closed_streams}};
    MPI_Init(&argc, &argv);
    rank = world_rank();
    is_victim = argc > 2 && strtol(argv[2], NULL, 10) == rank;
    number = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 0;
    for (int i = 0; i < COUNT_OF(modes); i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            modes[i].run();
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return strcmp(argv[1], "late") == 0 ? fail_late() : 0;
}
