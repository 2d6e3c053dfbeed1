// ranks: 1 3
// env: PARCELL_PRETEND_HOSTS=2
// When the file system fails, each rank whose data is affected gets the right class and the path,
// nobody hangs, and the file works again afterwards. Short and interrupted calls lose nothing.
#include "disk.h"
#include "files.h"

#include <signal.h>
#include <sys/fsuid.h>
#include <sys/resource.h>

enum { BYTES = 300000, NOBODY = 65534 };

#define PLAIN "cb_buffer_size=262144"
#define SUBFILED "parcell_subfiles=3 parcell_stripe_size=1000"

static unsigned char out[BYTES], in[BYTES];

static MPI_File open_interleaved(const char *hints, int piece)
{
    MPI_File file = open_file("data", SCRATCH_FILE, hints);
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    interleave(file, piece);
    return file;
}

/* Sets a fault on rank 0, which is always a concentrator, or on all. */
static void set_fault(atomic_int *fault, int number, bool everywhere)
{
    MPI_Barrier(MPI_COMM_WORLD);
    *fault = everywhere || world_rank() == 0 ? number : 0;
    MPI_Barrier(MPI_COMM_WORLD);
}

static void check_round_trip(MPI_File file)
{
    MPI_Status status;
    memset(in, 0, BYTES);
    CHECK_EQ(MPI_File_write_at_all(file, 0, out, BYTES, MPI_BYTE, &status), MPI_SUCCESS);
    CHECK_EQ(MPI_File_read_at_all(file, 0, in, BYTES, MPI_BYTE, &status), MPI_SUCCESS);
    CHECK_EQ(count_in(&status, MPI_BYTE), BYTES);
    CHECK(memcmp(in, out, BYTES) == 0);
}

static void check_failed_writes(const char *hints, int piece, int number, int class)
{
    MPI_File file = open_interleaved(hints, piece);
    MPI_Status status;
    MPI_Request request;
    set_fault(&disk.write_error, number, false);
    CHECK_ERROR(MPI_File_write_at_all(file, 0, out, BYTES, MPI_BYTE, &status), class, "data");
    CHECK_EQ(count_in(&status, MPI_BYTE), 0);
    MPI_File_iwrite_at_all(file, 0, out, BYTES, MPI_BYTE, &request);
    CHECK_ERROR(MPI_Wait(&request, &status), class, "data");
    set_fault(&disk.write_error, number, true);
    CHECK_ERROR(MPI_File_write_at(file, 0, out, BYTES, MPI_BYTE, &status), class, "data");
    set_fault(&disk.write_error, 0, true);

    /* Nothing that the failed writes left in staging memory reaches the file. */
    MPI_File_set_size(file, 0);
    MPI_File_write_at_all(file, 0, out, 1, MPI_BYTE, &status);
    CHECK_EQ(size_of(file), (world_size() - 1) * piece + 1);
    MPI_Barrier(MPI_COMM_WORLD);
    check_round_trip(file);

    set_fault(&disk.read_error, EIO, true);
    CHECK_ERROR(MPI_File_read_at_all(file, 0, in, BYTES, MPI_BYTE, &status), MPI_ERR_IO, "data");
    set_fault(&disk.read_error, 0, true);
    CHECK_EQ(MPI_File_close(&file), MPI_SUCCESS);
}

static void check_short_calls(const char *hints, int piece)
{
    MPI_File file = open_interleaved(hints, piece);
    set_fault(&disk.most_bytes, 777, true);
    check_round_trip(file);
    set_fault(&disk.most_bytes, 0, true);
    MPI_File_close(&file);
}

/* The kernel reports a failed flush only once. */
static void check_failed_flush(const char *hints)
{
    MPI_File file = open_file("flushed", NEW_FILE, hints);
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    MPI_File_write_at_all(file, 0, out, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    set_fault(&disk.flush_error, EDQUOT, true);
    CHECK_ERROR(MPI_File_sync(file), MPI_ERR_QUOTA, "flushed");
    set_fault(&disk.flush_error, 0, true);
    CHECK_ERROR(MPI_File_sync(file), MPI_ERR_QUOTA, "flushed");
    CHECK_ERROR(MPI_File_close(&file), MPI_ERR_QUOTA, "flushed");
    CHECK(file == MPI_FILE_NULL);
    if (world_rank() == 0)
        CHECK_EQ(MPI_File_delete("flushed", MPI_INFO_NULL), MPI_SUCCESS);
}

/* Nobody can wait for it, so its error comes from the calls that vouch for the data. */
static void check_freed_request(const char *hints)
{
    MPI_File file = open_interleaved(hints, 100);
    MPI_Request request;
    set_fault(&disk.write_error, ENOSPC, true);
    MPI_File_iwrite(file, out, BYTES, MPI_BYTE, &request);
    MPI_Request_free(&request);
    CHECK_ERROR(MPI_File_sync(file), MPI_ERR_NO_SPACE, "data");
    set_fault(&disk.write_error, 0, true);
    CHECK_ERROR(MPI_File_close(&file), MPI_ERR_NO_SPACE, "data");
}

static void check_failed_creation(void)
{
    MPI_File file;
    set_fault(&disk.flush_error, ENOSPC, true);
    CHECK_ERROR(try_open(MPI_COMM_WORLD, "new", NEW_FILE, SUBFILED, &file), MPI_ERR_NO_SPACE,
                ".config");
    set_fault(&disk.flush_error, 0, true);
    CHECK_EQ(find_paths("*", NULL) + find_paths(".p*", NULL), 0);
}

static void check_stub_is_guarded(void)
{
    MPI_File plain = open_file("data", SCRATCH_FILE, ""),
             file = open_file("data", NEW_FILE, SUBFILED);
    CHECK_EQ(find_paths("data*", NULL), 1);
    MPI_File_close(&file);
    MPI_File_close(&plain);

    file = open_interleaved(SUBFILED, 100);
    if (world_rank() == 0)
        write_whole("data", "plain");
    CHECK_ERROR(MPI_File_close(&file), MPI_ERR_IO, "hides the data");
}

static void check_size_limit(void)
{
    struct rlimit before;
    MPI_File file = open_interleaved(SUBFILED, 100);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)1 << 36, before.rlim_max});
    CHECK_ERROR(MPI_File_set_size(file, (MPI_Offset)1 << 39), MPI_ERR_QUOTA, "data.subfile_");
    setrlimit(RLIMIT_FSIZE, &before);
    MPI_File_close(&file);
}

static void check_open_fails(int class, const char *words)
{
    MPI_File file;
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_ERROR(try_open(MPI_COMM_WORLD, "kept", MPI_MODE_RDONLY, "", &file), class, words);
    CHECK_ERROR(try_open(MPI_COMM_WORLD, "kept", NEW_FILE, SUBFILED, &file), class, words);
}

static void check_damaged_file(void)
{
    char subfile[256], config[256];
    bool acts = world_rank() == 0;
    MPI_File file = open_file("kept", NEW_FILE, SUBFILED);
    MPI_File_write_at_all(file, 0, out, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    CHECK(find_paths("kept*_3_of_3", subfile) == 1 && find_paths("kept*.config", config) == 1);
    MPI_File_close(&file);

    CHECK(!acts || rename(subfile, "away") == 0);
    check_open_fails(MPI_ERR_NO_SUCH_FILE, subfile);
    CHECK(!acts || (rename("away", subfile) == 0 && rename(config, "away") == 0));
    check_open_fails(MPI_ERR_NO_SUCH_FILE, config);
    if (acts)
        write_whole(config, "stripe_size=1000\n");
    check_open_fails(MPI_ERR_IO, config);
    CHECK(!acts || rename("away", config) == 0);
    MPI_Barrier(MPI_COMM_WORLD);

    file = open_file("kept", MPI_MODE_RDONLY, "");
    CHECK_EQ(size_of(file), BYTES);
    MPI_File_close(&file);
}

/* Root would be allowed everything, so it acts as another user. */
static void check_permissions(void)
{
    char subfile[256];
    MPI_File file;
    uid_t user = geteuid();
    find_paths("kept*_2_of_3", subfile);
    CHECK(chmod(".", 0755) == 0 && chmod(subfile, 0) == 0);
    setfsuid(user ? user : NOBODY);

    /* A root that is the only user of its namespace cannot. */
    bool is_bound = open(subfile, O_RDONLY) < 0 && realpath("kept", (char *)in);
    if (is_bound)
        CHECK_ERROR(try_open(MPI_COMM_WORLD, "kept", MPI_MODE_RDONLY, "", &file), MPI_ERR_ACCESS,
                    subfile);
    setfsuid(user);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    umask(022);
    fill_pattern(out, BYTES, (unsigned)world_rank());
    for (int i = 0; i < 4; i++) {
        const char *hints = i % 2 ? SUBFILED : PLAIN;
        int piece = i / 2 ? BYTES : 100;
        check_failed_writes(hints, piece, ENOSPC, MPI_ERR_NO_SPACE);
        check_failed_writes(hints, piece, EDQUOT, MPI_ERR_QUOTA);
        check_short_calls(hints, piece);
    }
    check_failed_flush(PLAIN);
    check_failed_flush(SUBFILED);
    check_freed_request(PLAIN);
    check_freed_request(SUBFILED);
    check_failed_creation();
    check_stub_is_guarded();
    check_size_limit();
    check_damaged_file();
    check_permissions();
    MPI_Finalize();
    return 0;
}
