// ranks: 2
/* Numbers are written out here, as they are in a binary that was built for MPICH. */
#include "check.h"

enum { WORLD = 0x44000000, INT = 0x4c000405, BYTE = 0x4c00010d, SUM = 0x58000003 };

static void predefined_handles(void)
{
    static const struct {
        unsigned handle;
        int size;
        const char *name;
    } types[] = {{INT, 4, "MPI_INT"},
                 {0x4c000101, 1, "MPI_CHAR"},
                 {0x8c000001, 12, "MPI_DOUBLE_INT"},
                 {0x4c000246, 2, "MPIX_C_FLOAT16"}};
    for (int i = 0; i < COUNT_OF(types); i++) {
        char name[MPI_MAX_OBJECT_NAME];
        int size, length;
        MPI_Datatype twin, original;
        MPI_Type_size((int)types[i].handle, &size);
        MPI_Type_get_name((int)types[i].handle, name, &length);
        CHECK_EQ(size, types[i].size);
        CHECK_TEXT(name, types[i].name);
        MPI_Type_dup((int)types[i].handle, &twin);
        MPI_Type_get_contents(twin, 0, 0, 1, NULL, NULL, &original);
        CHECK_EQ((unsigned)original, types[i].handle);
        MPI_Type_free(&twin);
        CHECK_EQ(twin, 0x0c000000);
    }
    int total = 1;
    MPI_Allreduce((void *)-1, &total, 1, INT, SUM, WORLD);
    CHECK_EQ(total, 2);
}

static void bad_handles(void)
{
    int size;
    CHECK_ERROR(MPI_Comm_size(0x04000000, &size), 5, "MPI_COMM_NULL");
    CHECK_ERROR(MPI_Comm_size(0x101, &size), 5, "0x101,"); /* the standard ABI's world */
    CHECK_ERROR(MPI_Comm_size(INT, &size), 5, "0x4c000405,");
    CHECK_ERROR(MPI_Type_size(0x4c000805, &size), 3, "0x4c000805,");
    CHECK_ERROR(MPI_Type_size((int)0x8c000007, &size), 3, "0x8c000007,");
    CHECK_ERROR(MPI_File_sync(NULL), 27, "MPI_FILE_NULL");
}

static void special_ranks_and_tags(void)
{
    int status[5], value = 7, count;
    MPI_Recv(&value, 1, INT, -1, 0, WORLD, (MPI_Status *)status);
    CHECK(status[2] == -1 && status[3] == -1);
    MPI_Sendrecv_replace(&value, 1, INT, 1 - world_rank(), 9, -2, -1, WORLD, (MPI_Status *)status);
    MPI_Get_count((MPI_Status *)status, INT, &count);
    CHECK(status[0] == 4 && status[1] == 0 && status[2] == 1 - world_rank() && status[3] == 9);
    CHECK_EQ(count, 1);
    CHECK_ERROR(MPI_Send(&value, 1, INT, -3, 0, WORLD), 6, "-3"); /* the core's MPI_PROC_NULL */
    CHECK_ERROR(MPI_Recv(&value, 1, INT, 0, -2, WORLD, (MPI_Status *)1), 4, "-2");

    MPI_Comm sides;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, 1 - world_rank(), 0, &sides);
    MPI_Comm_set_errhandler(sides, MPI_ERRORS_RETURN);
    value = world_rank() ? 0 : 42;
    MPI_Bcast(&value, 1, INT, world_rank() ? 0 : -3, sides);
    CHECK_EQ(value, 42);
    CHECK_ERROR(MPI_Bcast(&value, 1, INT, -4, sides), 7, "-4"); /* the core's MPI_ROOT */
    MPI_Comm_free(&sides);
}

static void statuses(void)
{
    MPI_Status status = {0}, back;
    MPI_F08_status modern;
    MPI_Fint array[5];
    MPI_Count count;
    int cancelled;
    MPI_Status_set_elements_c(&status, BYTE, (3LL << 32) + 0x80000005);
    MPI_Status_set_cancelled(&status, 1);
    MPI_Status_c2f(&status, array);
    CHECK((unsigned)array[0] == 0x80000005 && array[1] == 7);
    MPI_Status_f2f08(array, &modern);
    MPI_Status_f082c(&modern, &back);
    MPI_Status_c2f08(&back, &modern);
    MPI_Status_f082f(&modern, array);
    MPI_Status_f2c(array, &back);
    MPI_Get_count_c(&back, BYTE, &count);
    MPI_Test_cancelled(&back, &cancelled);
    CHECK(count == (3LL << 32) + 0x80000005 && cancelled);
    CHECK_ERROR(MPI_Status_c2f(MPI_STATUS_IGNORE, array), 12, "first");
    CHECK_ERROR(MPI_Status_c2f08(&status, MPI_F08_STATUS_IGNORE), 12, "second");
}

static void fortran_handles(void)
{
    MPI_File file;
    int mode;
    MPI_File_open(WORLD, "file", 1 | 8, MPI_INFO_NULL, &file);
    MPI_File same = MPI_File_f2c(MPI_File_c2f(file));
    MPI_File_get_amode(same, &mode);
    CHECK(same == file && mode == (1 | 8));
    MPI_File_close(&file);
    CHECK(!file && MPI_File_c2f(file) == 0 && !MPI_File_f2c(0));

    int (*const conversions[])(int) = {
        MPI_Comm_c2f,       MPI_Comm_f2c,       MPI_Type_c2f,    MPI_Type_f2c,    MPI_Group_c2f,
        MPI_Group_f2c,      MPI_Info_c2f,       MPI_Info_f2c,    MPI_Op_c2f,      MPI_Op_f2c,
        MPI_Request_c2f,    MPI_Request_f2c,    MPI_Message_c2f, MPI_Message_f2c, MPI_Win_c2f,
        MPI_Errhandler_c2f, MPI_Errhandler_f2c, MPI_Session_c2f, MPI_Session_f2c, MPI_Win_f2c};
    for (int i = 0; i < COUNT_OF(conversions); i++)
        CHECK_EQ(conversions[i](-123456), -123456);
}

static void added_errors_lie_above_mpichs(void)
{
    int class, code, found, *last;
    MPI_Add_error_class(&class);
    MPI_Add_error_code(class, &code);
    MPI_Error_class(code, &found);
    CHECK(class > 0x3fffffff && found == class);
    MPI_Comm_get_attr(WORLD, 0x6440000b, &last, &found);
    CHECK(found && *last >= class);
}

static void identity_and_extensions(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int major, minor, length, yes = 1;
    MPI_Get_library_version(version, &length);
    CHECK(strncmp(version, "Parcell ", 8) == 0);
    MPI_Abi_get_version(&major, &minor);
    CHECK(major == -1 && minor == -1);
    CHECK(!MPIX_Query_cuda_support() && !MPIX_Query_hip_support() && !MPIX_Query_ze_support());
    CHECK(MPIX_GPU_query_support(0, &yes) == 0 && !yes);
    yes = 1;
    CHECK(MPIX_Comm_test_threadcomm(WORLD, &yes) == 0 && !yes);
    CHECK_ERROR(MPIX_Comm_revoke(WORLD), 44, "MPIX_Comm_revoke");
    CHECK_ERROR(MPIX_Stream_create(), 44, "MPIX_Stream_create");
}

int main(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, 2, &provided);
    CHECK(provided == 2 || provided == 3);
    return_errors();
    predefined_handles();
    bad_handles();
    special_ranks_and_tags();
    statuses();
    fortran_handles();
    added_errors_lie_above_mpichs();
    identity_and_extensions();
    return MPI_Finalize();
}
