// helper
/* A rank for the checks in checks/: guest MODE. */
#include "check.h"

static void where(void)
{
    char name[MPI_MAX_PROCESSOR_NAME];
    int length, together, found, *appnum, *universe, least;
    MPI_Comm host;
    MPI_Get_processor_name(name, &length);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &together);
    MPI_Comm_free(&host);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &appnum, &found);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, &universe, &found);
    MPI_Allreduce(universe, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    CHECK(least == *universe && least >= world_size());
    printf("%d %s %d %d\n", world_rank(), name, together, *appnum);
}

static void talk_for_ever(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    printf("%d %d\n", world_rank(), (int)getpid());
    for (;;) {
        MPI_Barrier(MPI_COMM_WORLD);
        usleep(10000);
    }
}

static void deadlock(void)
{
    MPI_Recv(NULL, 0, MPI_INT, (world_rank() + 1) % world_size(), 5, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
}

static void abort_job(void)
{
    if (world_rank() == 3)
        MPI_Abort(MPI_COMM_WORLD, 7);
    deadlock();
}

static void spawn(const char *program)
{
    char *arguments[] = {"child", NULL};
    MPI_Comm children;
    int class, answer = 0;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Error_class(MPI_Comm_spawn(program, arguments, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                                   &children, MPI_ERRCODES_IGNORE),
                    &class);
    CHECK_EQ(class, MPI_ERR_UNSUPPORTED_OPERATION);
    if (world_rank() != 3)
        return;
    MPI_Comm_spawn(program, arguments, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &children,
                   MPI_ERRCODES_IGNORE);
    MPI_Recv(&answer, 1, MPI_INT, 0, 0, children, MPI_STATUS_IGNORE);
    CHECK_EQ(answer, 42);
    MPI_Comm_disconnect(&children);
}

static void answer_parent(void)
{
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    MPI_Send(&(int){42}, 1, MPI_INT, 0, 0, parent);
    MPI_Comm_disconnect(&parent);
}

/* Each round talks to ranks whose addresses may not have been needed before. */
static void start_again(int round)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    int rank, size, got;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "again", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    int next = (rank + round) % size, last = (rank + round * (size - 1)) % size;
    MPI_Sendrecv(&rank, 1, MPI_INT, next, 0, &got, 1, MPI_INT, last, 0, comm, MPI_STATUS_IGNORE);
    CHECK_EQ(got, last);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"where", where},
                 {"talk", talk_for_ever},
                 {"deadlock", deadlock},
                 {"abort", abort_job},
                 {"child", answer_parent}};
    bool is_thorough = strcmp(argv[1], "thorough") == 0;
    MPI_Init(&argc, &argv);
    for (int i = 0; i < COUNT_OF(modes); i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            modes[i].run();
    if (is_thorough) {
        where();
        spawn(argv[0]);
    }
    MPI_Finalize();
    if (!is_thorough)
        return 0;
    for (int round = 2; round <= 3; round++)
        start_again(round);
    _exit(0); /* the launcher must count this as a good end, though no exit handler runs */
}
