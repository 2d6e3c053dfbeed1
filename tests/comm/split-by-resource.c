// helper
/* Four ranks, on a made-up host with one package of two cores. Ranks 0 and 2 are bound to one
 * core, rank 1 to the other, and rank 3 to both.
 *
 *   split-by-resource with|without FIRST_CPU SECOND_CPU      with or without hwloc
 */
#include "members.h"

#include <dirent.h>
#include <sched.h>

#define RESOURCE "mpi_hw_resource_type"

static int me;
static struct members nobody, everybody, on_my_core;

/* Every thread, because the network has one of its own. */
static void bind_to(int first, int second)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    if (me != 1)
        CPU_SET(first, &cpus);
    if (me % 2 == 1)
        CPU_SET(second, &cpus);
    DIR *threads = opendir("/proc/self/task");
    CHECK(threads);
    for (const struct dirent *entry; (entry = readdir(threads));)
        CHECK_EQ(sched_setaffinity((pid_t)strtol(entry->d_name, NULL, 10), sizeof cpus, &cpus), 0);
    closedir(threads);
}

/* The key reverses the order. */
static void check_split(MPI_Comm parent, int type, MPI_Info info, const struct members *wanted)
{
    MPI_Comm comm;
    MPI_Comm_split_type(parent, type, -me, info, &comm);
    if (includes(wanted, me))
        check_and_free(&comm, wanted, NULL);
    else
        CHECK(comm == MPI_COMM_NULL);
}

static void check_guided(const char *resource, const struct members *wanted)
{
    MPI_Info info = info_with(RESOURCE, resource);
    check_split(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, info, wanted);
    check_split(MPI_COMM_WORLD, MPI_COMM_TYPE_RESOURCE_GUIDED, info, wanted);
    MPI_Info_free(&info);
}

static void check_pset(MPI_Comm parent, const char *name, const struct members *wanted)
{
    MPI_Info info = info_with("mpi_pset_name", name);
    check_split(parent, MPI_COMM_TYPE_RESOURCE_GUIDED, info, wanted);
    MPI_Info_free(&info);
}

static void process_sets_need_a_session(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    struct members alone = {1, {me}};
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "sets", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    check_pset(comm, "mpi://WORLD", &everybody);
    check_pset(comm, "mpi://SELF", &alone);
    check_pset(comm, "no such set", &nobody);
    check_pset(MPI_COMM_WORLD, "mpi://WORLD", &nobody);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}

static void sharing_memory_needs_no_hwloc(void)
{
    struct members odd = members_from(3, 0, -2), mine = members_from(me % 2, 4, 2);
    struct members others = members_from(1 - me % 2, 4, 2);
    check_split(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, MPI_INFO_NULL, &everybody);
    check_split(MPI_COMM_WORLD, me % 2 ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, MPI_INFO_NULL, &odd);
    check_guided("mpi_shared_memory", &everybody);
    check_split(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, MPI_INFO_NULL, &nobody);

    MPI_Comm inter = even_and_odd(), comm;
    MPI_Comm_split_type(inter, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    check_and_free(&comm, &mine, &others);
    MPI_Comm_free(&inter);
}

static void unguided_splits_take_the_largest_step(bool hwloc)
{
    MPI_Info info = info_with("other", "key");
    struct members alone = {hwloc && me < 2, {me}};
    check_split(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_UNGUIDED, info, &on_my_core);
    CHECK_TEXT(value_in(info, RESOURCE), on_my_core.size ? "hwloc://Core" : "");
    check_split(MPI_COMM_WORLD, me < 2 ? MPI_COMM_TYPE_HW_UNGUIDED : MPI_UNDEFINED, info, &alone);
    check_split(MPI_COMM_SELF, MPI_COMM_TYPE_HW_UNGUIDED, info, &nobody);
    MPI_Info_free(&info);
}

static void resources_are_listed(bool hwloc)
{
    MPI_Info info;
    MPI_Get_hw_resource_info(&info);
    CHECK_TEXT(value_in(info, "hwloc://Package"), hwloc ? "true" : "");
    CHECK_TEXT(value_in(info, "hwloc://Core"), !hwloc ? "" : me == 3 ? "false" : "true");
    CHECK_TEXT(value_in(info, "hwloc://L3Cache"), "");
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    CHECK_EQ(argc, 4);
    bool hwloc = strcmp(argv[1], "with") == 0;
    MPI_Init(NULL, NULL);
    me = world_rank();
    everybody = members_from(3, -1, -1);
    if (hwloc && me != 3)
        on_my_core = me == 1 ? members_from(1, 2, 1) : members_from(2, -1, -2);
    bind_to((int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10));

    sharing_memory_needs_no_hwloc();
    process_sets_need_a_session();
    check_guided("hwloc://Core", &on_my_core);
    check_guided("core", &on_my_core);
    check_guided("NUMANode", hwloc ? &everybody : &nobody);
    check_guided("L3Cache", &nobody);
    check_guided("nonsense", &nobody);
    unguided_splits_take_the_largest_step(hwloc);
    resources_are_listed(hwloc);
    MPI_Finalize();
    return 0;
}
