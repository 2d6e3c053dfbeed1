// ranks: 1 3
// env: PARCELL_SUBFILES=3 PARCELL_STRIPE_SIZE=4
// Access modes, views, seeks and hints work as the standard says, and misuse gets a clear error.
#include "files.h"

#include <unistd.h>

static const char digits[] = "0123456789";

static void make_digits(void)
{
    MPI_File file = open_file("digits", MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY, "");
    MPI_File_write_all(file, digits, 10, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_File_close(&file);
}

static void check_refused_opens(void)
{
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_File file;
    CHECK_ERROR(try_open(world, "absent", MPI_MODE_RDWR, "", &file), MPI_ERR_NO_SUCH_FILE,
                "absent");
    CHECK(file == MPI_FILE_NULL);
    CHECK_ERROR(try_open(world, "no/x", NEW_FILE, "", &file), MPI_ERR_NO_SUCH_FILE, "no/x");
    CHECK_ERROR(try_open(world, ".", MPI_MODE_RDONLY, "", &file), MPI_ERR_BAD_FILE, "directory");
    CHECK_ERROR(try_open(world, "digits", NEW_FILE | MPI_MODE_EXCL, "", &file), MPI_ERR_FILE_EXISTS,
                "digits");
    int bad[] = {0, MPI_MODE_RDONLY | MPI_MODE_RDWR, MPI_MODE_RDONLY | MPI_MODE_CREATE,
                 MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL, MPI_MODE_RDWR | MPI_MODE_NOCHECK};
    for (int i = 0; i < COUNT_OF(bad); i++)
        CHECK_ERROR(try_open(world, "digits", bad[i], "", &file), MPI_ERR_AMODE, "amode");
    CHECK_ERROR(try_open(world, "x", NEW_FILE, "parcell_subfiles=many", &file), MPI_ERR_INFO_VALUE,
                "parcell_subfiles");
    CHECK_ERROR(try_open(world, "x", NEW_FILE, "parcell_subfiles=2 parcell_subfile_dir=no", &file),
                MPI_ERR_NO_SUCH_FILE, "\"no\"");
    CHECK_ERROR(try_open(world, "x\ny", NEW_FILE, "parcell_subfiles=2", &file), MPI_ERR_BAD_FILE,
                "line break");
    CHECK_EQ(find_paths("x*", NULL), 0);
    CHECK_ERROR(MPI_File_delete("absent", MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE, "absent");
    if (world_size() == 1)
        return;
    CHECK_ERROR(try_open(world, "digits", world_rank() ? MPI_MODE_RDWR : NEW_FILE, "", &file),
                MPI_ERR_NOT_SAME, "amode");
    CHECK_ERROR(try_open(world, world_rank() ? "digits" : "x", NEW_FILE, "", &file),
                MPI_ERR_NOT_SAME, "digits");
    CHECK_EQ(find_paths("x*", NULL), 0);
}

static MPI_File open_returning(int amode)
{
    MPI_File file;
    int found;
    CHECK_EQ(MPI_File_open(MPI_COMM_WORLD, "digits", amode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    MPI_File_get_amode(file, &found);
    CHECK_EQ(found, amode);
    return file;
}

static void check_modes(void)
{
    char text[4] = "";
    MPI_Offset at;
    MPI_File file = open_returning(MPI_MODE_RDONLY | MPI_MODE_UNIQUE_OPEN);
    CHECK_ERROR(MPI_File_write_all(file, text, 1, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_READ_ONLY,
                "digits");
    CHECK_ERROR(MPI_File_set_size(file, 1), MPI_ERR_READ_ONLY, "digits");
    MPI_File_close(&file);

    file = open_returning(MPI_MODE_WRONLY | MPI_MODE_APPEND);
    CHECK_ERROR(MPI_File_read(file, text, 1, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_ACCESS,
                "WRONLY");
    MPI_File_get_position(file, &at);
    CHECK_EQ(at, 10);
    MPI_File_get_position_shared(file, &at);
    CHECK_EQ(at, 10);
    MPI_File_close(&file);

    file = open_returning(MPI_MODE_RDONLY | MPI_MODE_SEQUENTIAL);
    CHECK_ERROR(MPI_File_seek(file, 1, MPI_SEEK_SET), MPI_ERR_UNSUPPORTED_OPERATION, "SEQUENTIAL");
    MPI_File_read_ordered(file, text, 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_CHAR, MPI_CHAR, "native", MPI_INFO_NULL);
    MPI_File_read_ordered(file, text, 1, MPI_CHAR, MPI_STATUS_IGNORE);
    CHECK(world_size() + world_rank() >= 10 || text[0] == digits[world_size() + world_rank()]);
    MPI_File_close(&file);
}

static MPI_Datatype two_blocks(int first_length, int first, int second)
{
    MPI_Datatype type;
    MPI_Type_indexed(2, (int[]){first_length, 1}, (int[]){first, second}, MPI_CHAR, &type);
    MPI_Type_commit(&type);
    return type;
}

static int view_as(MPI_File file, MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype made)
{
    int error = MPI_File_set_view(file, displacement, etype, made, "native", MPI_INFO_NULL);
    MPI_Type_free(&made);
    return error;
}

/* The view has bytes 1, 2 and 4 of every four. */
static void check_view(MPI_File file)
{
    MPI_Datatype etype, filetype;
    MPI_Offset at;
    char text[MPI_MAX_DATAREP_STRING] = "";
    int size;
    CHECK_EQ(view_as(file, 1, MPI_CHAR, two_blocks(2, 0, 3)), MPI_SUCCESS);
    MPI_File_get_byte_offset(file, 5, &at);
    CHECK_EQ(at, 8);
    MPI_File_seek(file, -2, MPI_SEEK_END);
    MPI_File_read(file, text, 5, MPI_CHAR, MPI_STATUS_IGNORE);
    CHECK_TEXT(text, "89");
    MPI_File_seek_shared(file, 0, MPI_SEEK_END);
    MPI_File_seek_shared(file, -1, MPI_SEEK_CUR);
    MPI_File_get_position_shared(file, &at);
    CHECK_EQ(at, 6);
    MPI_File_get_view(file, &at, &etype, &filetype, text);
    MPI_Type_size(filetype, &size);
    CHECK(at == 1 && etype == MPI_CHAR && size == 3);
    CHECK_TEXT(text, "native");
    CHECK_EQ(view_as(file, 0, MPI_CHAR, filetype), MPI_SUCCESS);
}

static void check_refused_views(MPI_File file)
{
    CHECK_ERROR(view_as(file, 0, MPI_CHAR, two_blocks(1, -1, 2)), MPI_ERR_IO, "negative");
    CHECK_ERROR(view_as(file, 0, MPI_CHAR, two_blocks(1, world_rank() ? 0 : 3, 2)), MPI_ERR_IO,
                "decrease");
    CHECK_ERROR(view_as(file, 0, MPI_INT, two_blocks(1, 0, 2)), MPI_ERR_TYPE, "whole number");
    CHECK_ERROR(view_as(file, -7, MPI_CHAR, two_blocks(1, 0, 2)), MPI_ERR_ARG, "-7");
    CHECK_ERROR(view_as(file, MPI_DISPLACEMENT_CURRENT, MPI_CHAR, two_blocks(1, 0, 2)), MPI_ERR_ARG,
                "SEQUENTIAL");
    CHECK_ERROR(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "xdr", MPI_INFO_NULL),
                MPI_ERR_UNSUPPORTED_DATAREP, "xdr");
    CHECK_ERROR(view_as(file, 0, MPI_CHAR, two_blocks(3, 0, 1)), MPI_ERR_IO, "overlaps");
}

static void check_refused_accesses(MPI_File file)
{
    int value = 0;
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    CHECK_ERROR(MPI_File_write(file, digits, 3, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_TYPE, "3 b");
    CHECK_ERROR(MPI_File_write_at(file, INT64_MAX / 2, &value, 1, MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_ARG, "outside");
    CHECK_ERROR(MPI_File_seek(file, -1, MPI_SEEK_SET), MPI_ERR_ARG, "-1");
    CHECK_ERROR(MPI_File_set_size(file, -1), MPI_ERR_ARG, "-1");
    CHECK_ERROR(MPI_File_read_all_end(file, &value, MPI_STATUS_IGNORE), MPI_ERR_IO, "no split");
    MPI_File_read_all_begin(file, &value, 1, MPI_INT);
    CHECK_ERROR(MPI_File_read_all_begin(file, &value, 1, MPI_INT), MPI_ERR_IO, "begun already");
    CHECK_EQ(MPI_File_read_all_end(file, &value, MPI_STATUS_IGNORE), MPI_SUCCESS);

    /* One rank's mistake does not leave the others waiting. */
    int error = MPI_File_read_at_all(file, world_rank() - 1, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_ERROR(error, world_rank() ? MPI_SUCCESS : MPI_ERR_ARG, "");
    CHECK_EQ(MPI_File_read_at_all(file, 1, &value, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK(memcmp(&value, digits + 4, 4) == 0);
    if (world_size() > 1)
        CHECK_ERROR(MPI_File_set_size(file, world_rank()), MPI_ERR_NOT_SAME, "size");
    CHECK_EQ(size_of(file), 10);
}

static void check_hint(MPI_File file, const char *key, const char *wanted)
{
    MPI_Info info;
    char value[MPI_MAX_INFO_VAL] = "absent";
    int length = sizeof value, found;
    MPI_File_get_info(file, &info);
    MPI_Info_get_string(info, key, &length, value, &found);
    CHECK_TEXT(value, wanted);
    MPI_Info_free(&info);
}

static void check_hints(void)
{
    struct stat status;
    char path[256];
    MPI_File file = open_file("hinted", NEW_FILE,
                              "parcell_subfiles=5 parcell_stripe_size=2K parcell_concentrators=1 "
                              "file_perm=0600 cb_buffer_size=junk unknown=1");
    check_hint(file, "parcell_concentrators", "1");
    check_hint(file, "filename", "hinted");
    check_hint(file, "unknown", "absent");
    MPI_File_close(&file);
    CHECK_EQ(find_paths("hinted.subfile_*", path), 6);
    CHECK(stat(path, &status) == 0 && (status.st_mode & 0777) == 0600);

    file = open_file("hinted", SCRATCH_FILE, "parcell_subfiles=2");
    MPI_Info later = hints_from("parcell_stripe_size=1");
    CHECK_EQ(MPI_File_set_info(file, later), MPI_SUCCESS);
    MPI_Info_free(&later);
    check_hint(file, "parcell_subfiles", "5");
    check_hint(file, "parcell_stripe_size", "2048");
    MPI_File_close(&file);
    CHECK_EQ(find_paths("hinted*", NULL), 0);
}

static void check_group(void)
{
    MPI_Comm reversed;
    MPI_Group group;
    int rank;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank(), &reversed);
    MPI_File file = open_on(reversed, "digits", MPI_MODE_RDONLY, "");
    MPI_Comm_free(&reversed);
    MPI_File_get_group(file, &group);
    MPI_Group_rank(group, &rank);
    CHECK_EQ(rank, world_size() - 1 - world_rank());
    MPI_Group_free(&group);
    MPI_File_close(&file);
}

/* Each rank creates the same file by itself. */
static void check_racing_creators(void)
{
    char text[11] = "";
    for (int round = 0; round < 10; round++) {
        MPI_File file = open_on(MPI_COMM_SELF, "raced", NEW_FILE, "");
        MPI_File_write_at(file, world_rank(), digits + world_rank(), 1, MPI_CHAR,
                          MPI_STATUS_IGNORE);
        MPI_File_close(&file);
        file = open_file("raced", MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE, "");
        MPI_File_read_all(file, text, 10, MPI_CHAR, MPI_STATUS_IGNORE);
        MPI_File_close(&file);
        CHECK(memcmp(text, digits, (size_t)world_size()) == 0);
    }
}

/* Opening does not wait for a lock that the program has on all of the file. */
static void check_own_lock(void)
{
    int modes[] = {MPI_MODE_RDONLY, MPI_MODE_WRONLY, SCRATCH_FILE};
    int fd = open("locked", O_RDWR | O_CREAT, 0600);
    CHECK_EQ(fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}), 0);
    for (int i = 0; i < COUNT_OF(modes); i++) {
        MPI_File file = open_on(MPI_COMM_SELF, "locked", modes[i], "");
        CHECK_EQ(size_of(file), 0);
        MPI_File_close(&file);
    }
    close(fd);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    make_digits();
    check_refused_opens();
    check_modes();
    MPI_File file = open_returning(MPI_MODE_RDWR);
    check_view(file);
    check_refused_views(file);
    check_refused_accesses(file);
    MPI_File_close(&file);
    check_hints();
    check_group();
    check_racing_creators();
    if (world_rank() == 0) {
        check_own_lock();
        CHECK_EQ(MPI_File_delete("digits", MPI_INFO_NULL), MPI_SUCCESS);
        CHECK_EQ(find_paths("*", NULL), 0);
    }
    MPI_Finalize();
    return 0;
}
