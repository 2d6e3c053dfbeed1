// ranks: 1
// external32 and a user's representation change sizes, byte order and the view's holes, and a read
// that meets the end of the file converts only whole elements.
#include "files.h"

#include <stdint.h>

static int state, calls;

static void check_disk(const char *wanted, long length)
{
    char found[64];
    CHECK_EQ(read_whole("data", found, sizeof found), length);
    CHECK(memcmp(found, wanted, (size_t)length) == 0);
}

/* The view has the first and the third of every three elements. */
static MPI_File open_as(const char *representation, MPI_Datatype element)
{
    MPI_Datatype tile;
    MPI_File file = open_file("data", SCRATCH_FILE, "");
    MPI_Type_vector(2, 1, 2, element, &tile);
    MPI_Type_commit(&tile);
    MPI_File_set_view(file, 0, element, tile, representation, MPI_INFO_NULL);
    MPI_Type_free(&tile);
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    return file;
}

static void check_external32(void)
{
    long out[] = {0x01020304, -2, 5}, in[4] = {0, 0, 0, 9};
    MPI_Aint extent;
    MPI_Count wide;
    MPI_Status status;
    MPI_Request request;
    MPI_File file = open_as("external32", MPI_LONG);
    MPI_File_get_type_extent(file, MPI_LONG, &extent);
    MPI_File_get_type_extent_c(file, MPI_LONG_DOUBLE, &wide);
    CHECK(extent == 4 && wide == 16);
    MPI_File_write(file, out, 3, MPI_LONG, &status);
    CHECK_EQ(count_in(&status, MPI_LONG), 3);
    check_disk("\1\2\3\4\0\0\0\0\xff\xff\xff\xfe\0\0\0\5", 16);
    MPI_File_set_size(file, 22);
    MPI_File_iread_at(file, 0, in, 4, MPI_LONG, &request);
    MPI_Wait(&request, &status);
    CHECK_EQ(count_in(&status, MPI_LONG), 3);
    CHECK(memcmp(in, out, sizeof out) == 0 && in[3] == 9);
    CHECK_ERROR(MPI_File_write(file, &(long){1L << 40}, 1, MPI_LONG, &status), MPI_ERR_CONVERSION,
                "");
    MPI_File_close(&file);
}

/* In this representation an int is one decimal digit. */
static int digit_extent(MPI_Datatype type, MPI_Aint *extent, void *extra)
{
    CHECK(extra == &state);
    *extent = 1;
    return type == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static int read_digits_c(void *user, MPI_Datatype type, MPI_Count count, void *stored,
                         MPI_Offset position, void *extra)
{
    int size;
    CHECK(extra == &state && MPI_Type_size(type, &size) == MPI_SUCCESS);
    for (MPI_Count i = 0; i < count; i++)
        ((int *)user)[position + i] = ((char *)stored)[i] - '0';
    calls++;
    return MPI_SUCCESS;
}

static int write_digits_c(void *user, MPI_Datatype type, MPI_Count count, void *stored,
                          MPI_Offset position, void *extra)
{
    CHECK(extra == &state && type == MPI_INT);
    for (MPI_Count i = 0; i < count; i++) {
        if (((int *)user)[position + i] > 9)
            return MPI_ERR_OTHER;
        ((char *)stored)[i] = (char)('0' + ((int *)user)[position + i]);
    }
    return MPI_SUCCESS;
}

static int read_digits(void *user, MPI_Datatype type, int count, void *stored, MPI_Offset position,
                       void *extra)
{
    return read_digits_c(user, type, count, stored, position, extra);
}

static int write_digits(void *user, MPI_Datatype type, int count, void *stored, MPI_Offset position,
                        void *extra)
{
    return write_digits_c(user, type, count, stored, position, extra);
}

static void check_digits(const char *name)
{
    int out[] = {4, 5, 6}, in[] = {0, 0, 0, -1}, elements;
    MPI_Datatype pair;
    MPI_Status status;
    MPI_Request request;
    MPI_File file = open_as(name, MPI_INT);
    CHECK_EQ(MPI_File_write_all(file, out, 3, MPI_INT, &status), MPI_SUCCESS);
    check_disk("4\00056", 4);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    calls = 0;
    MPI_File_iread_at(file, 0, in, 2, pair, &request);
    MPI_Type_free(&pair);
    MPI_Wait(&request, &status);
    MPI_Get_elements(&status, MPI_INT, &elements);
    CHECK(elements == 3 && calls == 1 && memcmp(in, out, sizeof out) == 0 && in[3] == -1);
    CHECK_ERROR(MPI_File_write(file, &(int){10}, 1, MPI_INT, &status), MPI_ERR_CONVERSION, "write");
    CHECK_ERROR(MPI_File_read(file, in, 1, MPI_FLOAT, &status), MPI_ERR_CONVERSION, "MPI_FLOAT");
    MPI_File_close(&file);
}

static int native_extent(MPI_Datatype type, MPI_Aint *extent, void *extra)
{
    MPI_Aint lb;
    (void)extra;
    return MPI_Type_get_extent(type, &lb, extent);
}

static void check_unconverted(const char *name)
{
    int16_t out[] = {0x4141, 0x4242};
    MPI_File file = open_as(name, MPI_INT16_T);
    MPI_File_write(file, out, 2, MPI_INT16_T, MPI_STATUS_IGNORE);
    check_disk("AA\0\0BB", 6);
    MPI_File_close(&file);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    check_external32();
    MPI_Register_datarep("digits", read_digits, write_digits, digit_extent, &state);
    MPI_Register_datarep_c("large digits", read_digits_c, write_digits_c, digit_extent, &state);
    MPI_Register_datarep("as is", MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, native_extent,
                         NULL);
    check_digits("digits");
    check_digits("large digits");
    check_unconverted("as is");
    check_unconverted("internal");
    CHECK_ERROR(MPI_Register_datarep("native", read_digits, write_digits, digit_extent, &state),
                MPI_ERR_DUP_DATAREP, "native");
    CHECK_ERROR(MPI_Register_datarep("", read_digits, write_digits, digit_extent, &state),
                MPI_ERR_ARG, "0 characters");
    CHECK_ERROR(MPI_Register_datarep("x", read_digits, write_digits, NULL, &state), MPI_ERR_ARG,
                "dtype_file_extent_fn");
    MPI_Finalize();
    return 0;
}
