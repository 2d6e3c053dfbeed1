// helper
/* One of two jobs: peer ROLE WHERE OTHERS ENDING. ROLE is server or client, with a service's
 * name; join, with a descriptor; or spawn, with the children's ENDING. */
#include "talk.h"

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static MPI_Comm serve(const char *service)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm comm;
    if (world_rank() == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        MPI_Publish_name(service, MPI_INFO_NULL, port);
        puts("listening");
        fflush(stdout);
    }
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &comm);
    if (world_rank() == 0)
        MPI_Close_port(port);
    return comm;
}

static MPI_Comm call(const char *service)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm comm;
    MPI_Lookup_name(service, MPI_INFO_NULL, port);
    MPI_Comm_connect(port, MPI_INFO_NULL, world_size() - 1, MPI_COMM_WORLD, &comm);
    return comm;
}

static MPI_Comm join(int socket)
{
    MPI_Comm comm;
    char next = 'x';
    CHECK_EQ(MPI_Comm_join(socket, &comm), MPI_SUCCESS);
    CHECK(write(socket, "!", 1) == 1 && read(socket, &next, 1) == 1 && next == '!');
    return comm;
}

static MPI_Comm connect_as(char **argv)
{
    MPI_Comm comm;
    if (strcmp(argv[1], "server") == 0)
        return serve(argv[2]);
    if (strcmp(argv[1], "client") == 0)
        return call(argv[2]);
    if (strcmp(argv[1], "join") == 0)
        return join(number(argv[2]));
    MPI_Comm_get_parent(&comm);
    if (comm == MPI_COMM_NULL)
        MPI_Comm_spawn(argv[0], (char *[]){"spawn", "", "1", argv[2], NULL}, number(argv[3]),
                       MPI_INFO_NULL, 0, MPI_COMM_WORLD, &comm, MPI_ERRCODES_IGNORE);
    return comm;
}

static void end_as(const char *ending, MPI_Comm comm)
{
    if (strcmp(ending, "crash") == 0)
        _exit(3);
    if (strcmp(ending, "wait") == 0)
        MPI_Recv(NULL, 0, MPI_INT, 0, 1, comm, MPI_STATUS_IGNORE);
    if (strcmp(ending, "stay") != 0)
        part(&comm);
    if (strcmp(ending, "part-crash") == 0)
        _exit(3);
    if (strcmp(ending, "part-linger") == 0) {
        usleep(200000);
        MPI_Barrier(MPI_COMM_WORLD);
        puts("lingered");
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm comm = connect_as(argv);
    if (comm == MPI_COMM_NULL) {
        puts("unreachable");
    } else {
        talk(comm, number(argv[3]));
        end_as(argv[4], comm);
    }
    return MPI_Finalize();
}
