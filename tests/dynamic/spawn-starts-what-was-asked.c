// ranks: 1 3
#include "talk.h"

#include <limits.h>
#include <sys/resource.h>
#include <sys/stat.h>

static char *program;

static MPI_Comm spawn(char *role, int count, int root, MPI_Comm comm)
{
    MPI_Comm children;
    MPI_Comm_spawn(program, (char *[]){role, NULL}, count, MPI_INFO_NULL, root, comm, &children,
                   MPI_ERRCODES_IGNORE);
    return children;
}

static void only_the_root_is_listened_to(void)
{
    int root = world_size() - 1, codes[3] = {-1, -1, -1};
    bool is_root = world_rank() == root;
    MPI_Comm children;
    MPI_Comm_spawn(is_root ? program : NULL, (char *[]){"talk", NULL}, is_root ? 2 : -1,
                   is_root ? MPI_INFO_NULL : (MPI_Info)12345, root, MPI_COMM_WORLD, &children,
                   codes);
    CHECK(codes[0] == MPI_SUCCESS && codes[1] == MPI_SUCCESS && codes[2] == -1);
    talk(children, 2);
    part(&children);
}

static void describe_self(MPI_Comm parent, char **argv)
{
    char text[PATH_MAX + 100], folder[PATH_MAX];
    const char *variable = getenv("INHERITED");
    int *appnum, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &appnum, &found);
    CHECK(found && variable && getcwd(folder, sizeof folder));
    snprintf(text, sizeof text, "%d/%d %d [%s][%s] %s %s", world_rank(), world_size(), *appnum,
             argv[2], argv[3], variable, strrchr(folder, '/'));
    MPI_Send(text, (int)strlen(text) + 1, MPI_CHAR, 0, 0, parent);
}

static void each_program_gets_its_arguments_and_hints(void)
{
    const char *wanted[] = {"0/3 0 [:][] yes /work", "1/3 1 [a b][-n] other /home",
                            "2/3 1 [a b][-n] other /home"};
    char *commands[] = {"tools/child", "child"}, text[100];
    char **argvs[] = {(char *[]){"describe", ":", "", NULL},
                      (char *[]){"describe", "a b", "-n", NULL}};
    MPI_Info infos[] = {hint("wdir", "work"), hint("path", "/nowhere:tools")};
    MPI_Comm children;
    MPI_Info_set(infos[0], "host", "localhost");
    MPI_Info_set(infos[1], "env", "A=1\nINHERITED=other");
    setenv("INHERITED", "yes", 1);
    if (world_rank() == 0)
        CHECK(!mkdir("home", 0700) && !chdir("home") && !mkdir("work", 0700) &&
              !mkdir("tools", 0700) && !symlink(program, "tools/child"));
    MPI_Comm_spawn_multiple(2, commands, argvs, (int[]){1, 2}, infos, 0, MPI_COMM_WORLD, &children,
                            MPI_ERRCODES_IGNORE);
    for (int child = 0; world_rank() == 0 && child < 3; child++) {
        MPI_Recv(text, sizeof text, MPI_CHAR, child, 0, children, MPI_STATUS_IGNORE);
        CHECK_TEXT(text, wanted[child]);
    }
    part(&children);
    MPI_Info_free(&infos[0]);
    MPI_Info_free(&infos[1]);
}

/* Parents, children and grandchildren end up in one communicator. */
static void grow(MPI_Comm inter, bool is_newcomer, bool further)
{
    MPI_Comm all;
    int rank, size, sum;
    MPI_Intercomm_merge(inter, is_newcomer, &all);
    MPI_Comm_rank(all, &rank);
    MPI_Comm_size(all, &size);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, all);
    CHECK_EQ(sum, size * (size - 1) / 2);
    if (further) {
        MPI_Comm next = spawn("last", 2, size - 1, all);
        grow(next, false, false);
        part(&next);
    }
    part(&all);
}

static void fails(const char *command, int count, MPI_Info info, int class, const char *words)
{
    MPI_Comm children;
    int codes[2] = {0};
    CHECK_ERROR(
        MPI_Comm_spawn(command, MPI_ARGV_NULL, count, info, 0, MPI_COMM_WORLD, &children, codes),
        class, words);
    CHECK(class != MPI_ERR_SPAWN || (codes[0] == class && codes[count - 1] == class));
    if (info != MPI_INFO_NULL)
        MPI_Info_free(&info);
}

static void failures_reach_every_parent(void)
{
    MPI_Comm comm = MPI_COMM_WORLD;
    MPI_Info none[] = {MPI_INFO_NULL, MPI_INFO_NULL};
    char *mixed[] = {program, "false"};
    int ones[] = {1, 1};
    fails("./absent", 2, MPI_INFO_NULL, MPI_ERR_SPAWN, "./absent");
    fails("true", 2, MPI_INFO_NULL, MPI_ERR_SPAWN, "MPI_Init");
    fails(program, 2, hint("wdir", "absent"), MPI_ERR_SPAWN, "absent");
    fails(program, 2, hint("host", "elsewhere.invalid"), MPI_ERR_SPAWN, "not this host");
    fails(program, 1, hint("env", "ONLY_A_SESSION=1"), MPI_ERR_SPAWN, "a session is not enough");
    fails(program, -1, MPI_INFO_NULL, MPI_ERR_ARG, "maxprocs is -1");
    fails(NULL, 1, MPI_INFO_NULL, MPI_ERR_ARG, "NULL");
    CHECK_ERROR(MPI_Comm_disconnect(&comm), MPI_ERR_COMM, "predefined");
    CHECK_ERROR(MPI_Comm_spawn(program, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 9, MPI_COMM_WORLD, &comm,
                               MPI_ERRCODES_IGNORE),
                MPI_ERR_ROOT, "root is 9");
    CHECK_ERROR(MPI_Comm_spawn_multiple(2, mixed, MPI_ARGVS_NULL, ones, none, 0, MPI_COMM_WORLD,
                                        &comm, MPI_ERRCODES_IGNORE),
                MPI_ERR_SPAWN, "status 1");
}

static int shared_mappings(void)
{
    char line[512];
    int count = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        count += strstr(line, "memfd:parcell") != NULL;
    fclose(maps);
    return count;
}

static void ended_children_are_let_go(void)
{
    enum { ROUNDS = 80 };
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = ROUNDS / 2;
    setrlimit(RLIMIT_NOFILE, &limit);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Comm child = spawn("talk", 1, 0, MPI_COMM_SELF);
        talk(child, 1);
        part(&child);
    }
    CHECK(shared_mappings() < ROUNDS);
}

static void be_child(MPI_Comm parent, char **argv)
{
    MPI_Comm again;
    char name[MPI_MAX_OBJECT_NAME];
    int length, parents;
    MPI_Comm_get_parent(&again);
    CHECK(again == parent);
    MPI_Comm_get_name(parent, name, &length);
    CHECK_TEXT(name, "MPI_COMM_PARENT");
    MPI_Comm_remote_size(parent, &parents);
    if (strcmp(argv[1], "describe") == 0)
        describe_self(parent, argv);
    else if (strcmp(argv[1], "talk") == 0)
        talk(parent, parents);
    else
        grow(parent, true, strcmp(argv[1], "middle") == 0);
    part(&parent);
    MPI_Comm_get_parent(&again);
    CHECK(again == MPI_COMM_NULL);
}

static int use_only_a_session(void)
{
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    return MPI_Session_finalize(&session);
}

int main(int argc, char **argv)
{
    static char path[PATH_MAX];
    MPI_Comm parent;
    program = realpath("/proc/self/exe", path);
    if (getenv("ONLY_A_SESSION"))
        return use_only_a_session();
    MPI_Init(&argc, &argv);
    CHECK_EQ(MPI_Comm_get_parent(&parent), MPI_SUCCESS);
    if (parent != MPI_COMM_NULL) {
        be_child(parent, argv);
        return MPI_Finalize();
    }
    only_the_root_is_listened_to();
    each_program_gets_its_arguments_and_hints();
    MPI_Comm children = spawn("middle", 1, 0, MPI_COMM_WORLD);
    grow(children, false, true);
    part(&children);
    if (world_size() == 1)
        ended_children_are_let_go();
    return_errors();
    failures_reach_every_parent();
    return MPI_Finalize();
}
