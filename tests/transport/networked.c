// helper
/* The scenes of the-network-keeps-its-promises.py. */
#include "check.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>

#define WORLD MPI_COMM_WORLD

enum { LONG = 3 << 20 };

static char data[LONG];

static void pass_around(int bytes)
{
    int next = (world_rank() + 1) % world_size(), last = (next + world_size() - 2) % world_size();
    fill_pattern(data, (size_t)bytes, (unsigned)world_rank());
    MPI_Sendrecv_replace(data, bytes, MPI_CHAR, next, 0, last, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK(has_pattern(data, (size_t)bytes, (unsigned)last));
}

static int count_sockets(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder);
    for (struct dirent *entry; (entry = readdir(folder));) {
        char target[16] = "";
        count += readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 &&
                 strncmp(target, "socket:", 7) == 0;
    }
    closedir(folder);
    return count;
}

static void print_modules(void)
{
    char line[1024];
    FILE *maps = fopen("/proc/self/maps", "r");
    pass_around(LONG);
    CHECK(maps);
    while (fgets(line, sizeof line, maps))
        if (strstr(line, "libfabric") || strstr(line, "libpmix"))
            fputs(line, stdout);
    fclose(maps);
}

/* The other ranks stay alive until each has counted. */
static void connect_to_neighbours_only(void)
{
    int before = count_sockets();
    pass_around(8);
    CHECK(count_sockets() - before <= 4);
    usleep(200000);
}

static void wait_for_file(const char *name)
{
    while (access(name, F_OK) != 0)
        usleep(1000);
}

/* Neither rank is in the library while the other needs it, not even to connect. */
static void send_while_away(void)
{
    int word = 7;
    if (world_rank() == 0) {
        MPI_Send(&word, 1, MPI_INT, 1, 0, WORLD);
        close(open("sent", O_CREAT | O_WRONLY, 0600));
        wait_for_file("received");
        return;
    }
    wait_for_file("sent");
    word = 0;
    MPI_Recv(&word, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK_EQ(word, 7);
    close(open("received", O_CREAT | O_WRONLY, 0600));
}

static double seconds_on_a_core(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

static void outlast_the_timeout(void)
{
    pass_around(8);
    double before = seconds_on_a_core();
    if (world_rank() == 1)
        usleep(3000000);
    MPI_Barrier(WORLD);
    CHECK(seconds_on_a_core() - before < 0.6);
    pass_around(LONG);
}

/* The messages have all come before rank 0 starts on them, and it is slow over each. */
static void work_off_a_backlog(void)
{
    enum { COUNT = 800 };
    for (int i = 0; i < COUNT; i++) {
        if (world_rank() == 1) {
            MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
            continue;
        }
        usleep(i ? 4000 : 300000);
        MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(WORLD);
}

/* Nobody ever talks with rank 2. */
static void freeze(void)
{
    if (world_rank() == 2)
        raise(SIGSTOP);
    MPI_Recv(data, 1, MPI_CHAR, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
}

static void keep_signals(void)
{
    struct sigaction action;
    sigaction(SIGTERM, NULL, &action);
    CHECK(action.sa_handler == SIG_DFL && !getenv("FI_OFI_RXM_ENABLE_PASSTHRU"));
    sigaction(SIGINT, NULL, &action);
    CHECK(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
}

static void talk_much(void)
{
    for (int bytes = 1; bytes <= LONG; bytes += 1 + bytes / 4)
        pass_around(bytes);
}

/* The barrier can end while a packet or a piece is still on its way. */
static void disconnect_with_freed_requests(void)
{
    for (unsigned round = 1; round <= 20; round++) {
        int bytes = round % 2 ? LONG : 60000;
        MPI_Comm comm;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Comm_dup(WORLD, &comm);
        fill_pattern(data, (size_t)bytes, world_rank() == 0 ? round : 0);
        if (world_rank() == 0)
            MPI_Isend(data, bytes, MPI_CHAR, 3, 0, comm, &request);
        if (world_rank() == 3)
            MPI_Irecv(data, bytes, MPI_CHAR, 0, 0, comm, &request);
        if (request != MPI_REQUEST_NULL)
            MPI_Request_free(&request);
        MPI_Comm_disconnect(&comm);
        CHECK(world_rank() != 3 || has_pattern(data, (size_t)bytes, round));
    }
}

/* The receiver's keeper acknowledges far more packets than one poll hands on. */
static void disconnect_behind_a_backlog(void)
{
    enum { MESSAGES = 3000 };
    static int got[MESSAGES];
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    for (int i = 0; world_rank() == 3 && i < MESSAGES; i++) {
        MPI_Request request;
        MPI_Irecv(&got[i], 1, MPI_INT, 0, 0, comm, &request);
        MPI_Request_free(&request);
    }
    for (int i = 0; i < 100; i++)
        MPI_Barrier(comm);
    usleep(world_rank() == 3 ? 300000 : 20000);
    for (int i = 0; world_rank() == 0 && i < MESSAGES; i++)
        MPI_Send(&(int){i + 1}, 1, MPI_INT, 3, 0, comm);
    MPI_Comm_disconnect(&comm);
    for (int i = 0; world_rank() == 3 && i < MESSAGES; i++)
        CHECK_EQ(got[i], i + 1);
}

static void finalize_late(void)
{
    pass_around(LONG);
    MPI_Finalize();
}

static MPI_File left_open;

/* Waiting for the shared pointer polls nothing. */
static void write_late(void)
{
    MPI_Offset size;
    MPI_File_write_shared(left_open, data, 8, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    MPI_File_get_position_shared(left_open, &size);
    CHECK_EQ(size, 8 * world_size());
    MPI_File_close(&left_open);
    MPI_Finalize();
}

static int leave_a_file_open(void)
{
    return atexit(write_late) || MPI_Init(NULL, NULL) ||
           MPI_File_open(WORLD, "late", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                         &left_open);
}

static void in_a_session(bool talks)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    if (talks) {
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_Bcast(data, LONG, MPI_CHAR, 0, comm);
        MPI_Comm_free(&comm);
        MPI_Group_free(&group);
    } else {
        usleep(2500000);
    }
    MPI_Session_finalize(&session);
}

/* Whoever makes the file stays for one more session, long after the others have exited. */
static int part_at_different_times(void)
{
    in_a_session(true);
    in_a_session(true);
    if (open("stays", O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0)
        in_a_session(false);
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"modules", print_modules},
                  {"neighbours", connect_to_neighbours_only},
                  {"away", send_while_away},
                  {"slow", outlast_the_timeout},
                  {"freeze", freeze},
                  {"signals", keep_signals},
                  {"talk", talk_much},
                  {"backlog", work_off_a_backlog},
                  {"disconnect", disconnect_with_freed_requests},
                  {"disconnect-behind", disconnect_behind_a_backlog}};
    CHECK(argc == 2);
    if (strcmp(argv[1], "sessions") == 0)
        return part_at_different_times();
    if (strcmp(argv[1], "late") == 0)
        return atexit(finalize_late) || MPI_Init(NULL, NULL);
    if (strcmp(argv[1], "late-file") == 0)
        return leave_a_file_open();
    MPI_Init(NULL, NULL);
    int which = 0;
    while (strcmp(scenes[which].name, argv[1]) != 0)
        CHECK(++which < COUNT_OF(scenes));
    scenes[which].play();
    return MPI_Finalize();
}
