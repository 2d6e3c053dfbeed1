// ranks: 1 3
#include "check.h"

#include <pthread.h>
#include <stdint.h>
#include <time.h>

static char deleted[8];

static void check_stage(int initialized, int finalized)
{
    int flag = -1;
    MPI_Initialized(&flag);
    CHECK_EQ(flag, initialized);
    MPI_Finalized(&flag);
    CHECK_EQ(flag, finalized);
}

static const char *value_in(MPI_Info info, const char *key)
{
    static char value[MPI_MAX_INFO_VAL + 1];
    int length = sizeof value, found;
    MPI_Info_get_string(info, key, &length, value, &found);
    return found ? value : "(absent)";
}

static void versions_need_no_init(void)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int major, minor, length;
    MPI_Info info;
    MPI_Get_version(&major, &minor);
    CHECK(major == 5 && minor == 0);
    MPI_Abi_get_version(&major, &minor);
#ifdef MPI_ABI_VERSION
    CHECK(major == MPI_ABI_VERSION && minor == MPI_ABI_SUBVERSION);
#else
    CHECK(major == -1 && minor == -1);
#endif
    MPI_Get_library_version(text, &length);
    CHECK(strncmp(text, "Parcell ", 8) == 0 && (size_t)length == strlen(text));
    MPI_Abi_get_info(&info);
    CHECK_EQ(strtol(value_in(info, "mpi_aint_size"), NULL, 10), sizeof(MPI_Aint));
    CHECK_EQ(strtol(value_in(info, "mpi_count_size"), NULL, 10), sizeof(MPI_Count));
    CHECK_EQ(strtol(value_in(info, "mpi_offset_size"), NULL, 10), sizeof(MPI_Offset));
    MPI_Info_free(&info);
}

static void environment_describes_the_process(const char *command)
{
    char name[MPI_MAX_PROCESSOR_NAME], expected[MPI_MAX_INFO_VAL];
    int length;
    MPI_Info info;
    MPI_Get_processor_name(name, &length);
    CHECK_EQ(gethostname(expected, sizeof expected), 0);
    CHECK(strcmp(name, expected) == 0 && (size_t)length == strlen(name));
    CHECK_TEXT(value_in(MPI_INFO_ENV, "host"), name);
    CHECK_TEXT(value_in(MPI_INFO_ENV, "command"), command);
    CHECK_TEXT(value_in(MPI_INFO_ENV, "wdir"), getcwd(expected, sizeof expected));
    CHECK_EQ(strtol(value_in(MPI_INFO_ENV, "maxprocs"), NULL, 10), world_size());
    MPI_Info_create_env(3, (char *[]){"solver", "-n", "7", NULL}, &info);
    CHECK_TEXT(value_in(info, "command"), "solver");
    CHECK_TEXT(value_in(info, "argv"), "-n 7");
    CHECK_TEXT(value_in(info, "mpi_memory_alloc_kinds"), "mpi,system");
    MPI_Info_free(&info);
}

static void *check_not_main(void *unused)
{
    int is_main;
    MPI_Is_thread_main(&is_main);
    CHECK(!is_main);
    return unused;
}

static void threads_know_their_place(void)
{
    int level, is_main;
    pthread_t thread;
    MPI_Query_thread(&level);
    CHECK_EQ(level, MPI_THREAD_SERIALIZED);
    MPI_Is_thread_main(&is_main);
    CHECK(is_main);
    CHECK_EQ(pthread_create(&thread, NULL, check_not_main, NULL), 0);
    pthread_join(thread, NULL);
}

static void ranks_share_a_clock(void)
{
    double before = MPI_Wtime(), latest;
    CHECK_EQ(nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL), 0);
    CHECK(MPI_Wtime() - before > 0.0019);
    MPI_Allreduce(&before, &latest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    CHECK(latest <= MPI_Wtime());
    CHECK(MPI_Wtick() > 0 && MPI_Wtick() <= 0.01);
}

static void fortran_info_is_set_once(void)
{
    MPI_Info info, got;
    MPI_Abi_get_fortran_info(&got);
    CHECK(got == MPI_INFO_NULL);
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_integer_size", "8");
    CHECK_ERROR(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI, "mpi_integer_size");
    MPI_Info_set(info, "mpi_integer_size", "4");
    CHECK_EQ(MPI_Abi_set_fortran_info(info), MPI_SUCCESS);
    CHECK_ERROR(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI, "before");
    MPI_Abi_get_fortran_info(&got);
    CHECK_TEXT(value_in(got, "mpi_integer_size"), "4");
    MPI_Info_free(&info);
    MPI_Info_free(&got);
}

static void fortran_booleans_are_set_once(void)
{
    int32_t yes = -1, no = 0, got[2] = {7, 7};
    int is_set;
    MPI_Abi_get_fortran_booleans(4, &got[0], &got[1], &is_set);
    CHECK(!is_set);
    CHECK_ERROR(MPI_Abi_set_fortran_booleans(3, &yes, &no), MPI_ERR_ARG, "logical_size is 3");
    CHECK_ERROR(MPI_Abi_set_fortran_booleans(4, &no, &yes), MPI_ERR_ABI, "must be zero");
    CHECK_EQ(MPI_Abi_set_fortran_booleans(4, &yes, &no), MPI_SUCCESS);
    CHECK_ERROR(MPI_Abi_set_fortran_booleans(4, &yes, &no), MPI_ERR_ABI, "before");
    MPI_Abi_get_fortran_booleans(4, &got[0], &got[1], &is_set);
    CHECK(is_set && got[0] == yes && got[1] == no);
}

/* Libraries clean up from here, so all of MPI must still work. */
static int say_goodbye(MPI_Comm comm, int key, void *letter, void *extra)
{
    (void)comm, (void)key, (void)extra;
    check_stage(true, false);
    CHECK_ERROR(MPI_Finalize(), MPI_ERR_OTHER, "called before");
    deleted[strlen(deleted)] = *(char *)letter;
    return MPI_Barrier(MPI_COMM_WORLD);
}

static int forget_type(MPI_Datatype type, int key, void *letter, void *extra)
{
    (void)type;
    return say_goodbye(MPI_COMM_NULL, key, letter, extra);
}

static void leave_attributes(void)
{
    MPI_Comm owners[] = {MPI_COMM_SELF, MPI_COMM_WORLD, MPI_COMM_SELF};
    int key;
    for (int i = 0; i < COUNT_OF(owners); i++) {
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
        MPI_Comm_set_attr(owners[i], key, &"awb"[i]);
        MPI_Comm_free_keyval(&key);
    }
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, forget_type, &key, NULL);
    MPI_Type_set_attr(MPI_INT, key, "t");
    MPI_Type_free_keyval(&key);
}

int main(int argc, char **argv)
{
    int provided;
    check_stage(false, false);
    versions_need_no_init();
    long announced = strtol(value_in(MPI_INFO_ENV, "maxprocs"), NULL, 10);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    CHECK_EQ(provided, MPI_THREAD_SERIALIZED);
    check_stage(true, false);
    CHECK_EQ(world_size(), announced);
    return_errors();
    CHECK_ERROR(MPI_Init(NULL, NULL), MPI_ERR_OTHER, "only once");
    CHECK_ERROR(MPI_Initialized(NULL), MPI_ERR_ARG, "flag is NULL");
    environment_describes_the_process(argv[0]);
    threads_know_their_place();
    ranks_share_a_clock();
    fortran_info_is_set_once();
    fortran_booleans_are_set_once();
    leave_attributes();
    CHECK_EQ(MPI_Finalize(), MPI_SUCCESS);
    CHECK_TEXT(deleted, "bawt");
    check_stage(true, true);
    versions_need_no_init();
}
