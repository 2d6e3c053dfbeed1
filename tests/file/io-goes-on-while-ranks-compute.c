// ranks: 3
// threads
// env: PARCELL_SUBFILES=3 PARCELL_STRIPE_SIZE=64K
// env: PARCELL_PRETEND_HOSTS=3
// env: PARCELL_PRETEND_HOSTS=3 PARCELL_SUBFILES=3 PARCELL_STRIPE_SIZE=64K
// Nonblocking I/O and concentrators work without any MPI call, small pieces are gathered, accesses
// keep their order, and a collective access holds up neither messages nor independent accesses.
#include "disk.h"
#include "files.h"

enum { BYTES = 3 << 20, PIECE = 64, ORDERED = 40 };

static unsigned char out[BYTES], in[BYTES];

static void announce(const char *name)
{
    write_whole(name, "");
}

static void compute_until(const char *name)
{
    while (access(name, F_OK) != 0)
        sched_yield();
}

static int sum_of(int value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return value;
}

static void check_own_bytes(MPI_File file, int bytes)
{
    memset(in, 0, (size_t)bytes);
    MPI_File_read_at(file, 0, in, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
    CHECK(memcmp(in, out, (size_t)bytes) == 0);
}

/* The others compute all the while, though they own subfiles. */
static void check_concentrators_serve(MPI_File file)
{
    if (world_rank() == 2) {
        MPI_File_write_at(file, 0, out, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
        MPI_File_sync(file);
        check_own_bytes(file, BYTES);
        announce("served");
    }
    compute_until("served");
}

/* Rank 0, which keeps the shared pointer and the lock, computes all the while. */
static void check_turns_are_served(MPI_File file)
{
    MPI_Offset position;
    MPI_File_set_atomicity(file, 1);
    if (world_rank() == 2) {
        MPI_File_write_shared(file, out, 500, MPI_BYTE, MPI_STATUS_IGNORE);
        MPI_File_get_position_shared(file, &position);
        CHECK_EQ(position, 500);
        announce("turned");
    }
    compute_until("turned");
    MPI_File_set_atomicity(file, 0);
}

static long long bytes_on_disk(void)
{
    glob_t found;
    long long total = 0;
    CHECK_EQ(glob("dat*[a3]", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        CHECK_EQ(stat(found.gl_pathv[i], &status), 0);
        total += status.st_size;
    }
    globfree(&found);
    return total;
}

/* The call returns while writes are held up, and they then all happen without another call. */
static void check_overlap(MPI_File file, bool collective)
{
    MPI_Request request;
    int done;
    MPI_File_set_size(file, 0);
    disk.holds_writes = true;
    if (collective)
        MPI_File_iwrite_at_all(file, 0, out, BYTES, MPI_BYTE, &request);
    else
        MPI_File_iwrite_at(file, 0, out, BYTES, MPI_BYTE, &request);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    disk.holds_writes = false;
    while (bytes_on_disk() < (long long)world_size() * BYTES)
        sched_yield();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_own_bytes(file, BYTES);
}

static void check_gathering(MPI_File file)
{
    MPI_Barrier(MPI_COMM_WORLD);
    disk.reads = disk.writes = 0;
    MPI_File_write_at_all(file, 0, out, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, 0, in, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    int writes = sum_of(disk.writes), reads = sum_of(disk.reads),
        most = world_size() * BYTES / (32 << 10);
    CHECK(writes > 0 && writes <= most && reads > 0 && reads <= most);
}

static void check_order(MPI_File file)
{
    MPI_Request requests[2 * ORDERED];
    unsigned char seen[ORDERED];
    for (int i = 0; i < ORDERED; i++) {
        (i % 3 ? MPI_File_iwrite_at : MPI_File_iwrite_at_all)(file, 0, out + i, 500, MPI_BYTE,
                                                              &requests[i]);
        MPI_File_iread_at(file, 0, &seen[i], 1, MPI_BYTE, &requests[ORDERED + i]);
    }
    MPI_File_read_at(file, 0, in, 500, MPI_BYTE, MPI_STATUS_IGNORE);
    CHECK(memcmp(in, out + ORDERED - 1, 500) == 0);
    MPI_Waitall(2 * ORDERED, requests, MPI_STATUSES_IGNORE);
    CHECK(memcmp(seen, out, ORDERED) == 0);
}

/* Rank 1 comes to each collective call only after something that rank 0 does during its own. */
static void check_late_rank(MPI_File file)
{
    MPI_Request request, message = MPI_REQUEST_NULL;
    if (world_rank() == 1)
        compute_until("passed");
    MPI_File_iwrite_at_all(file, 0, out, 500, MPI_BYTE, &request);
    MPI_File_write_at(file, 500, out + 500, 500, MPI_BYTE, MPI_STATUS_IGNORE);
    if (world_rank() == 0)
        announce("passed");
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_own_bytes(file, 1000);

    if (world_rank() == 0)
        MPI_Irecv(in, BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &message);
    if (world_rank() == 1)
        MPI_Ssend(out, BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    MPI_File_write_at_all(file, 0, out, 500, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_Wait(&message, MPI_STATUS_IGNORE);
}

/* Closing waits for a request that was freed. */
static void check_freed_request(MPI_File *file)
{
    MPI_Request request;
    MPI_File_set_size(*file, 0);
    MPI_File_iwrite_at(*file, 0, out, 5 * PIECE, MPI_BYTE, &request);
    MPI_Request_free(&request);
    MPI_File_close(file);
    CHECK_EQ(bytes_on_disk(), world_size() * 5 * PIECE);
}

/* What is written again, or is to be deleted, would go to the disk for nothing. */
static void check_write_behind(int amode, int expected)
{
    char name[32];
    snprintf(name, sizeof name, "behind-%d", world_rank());
    MPI_File file = open_on(MPI_COMM_SELF, name, amode, "parcell_subfiles=0");
    disk.early_flushes = 0;
    for (int i = 0; i < 4; i++)
        MPI_File_write_at(file, (MPI_Offset)(i % 2) * BYTES, out, BYTES, MPI_BYTE,
                          MPI_STATUS_IGNORE);
    CHECK_EQ(disk.early_flushes, expected);
    MPI_File_close(&file);
}

/* The kernel tells only the first flush of a failure, and here that is the library's own. */
static void check_flush_in_a_pause(void)
{
    char name[32];
    snprintf(name, sizeof name, "pause-%d", world_rank());
    MPI_File file = open_on(MPI_COMM_SELF, name, NEW_FILE, "parcell_subfiles=0");
    disk.flushes = 0;
    disk.flush_error = ENOSPC;
    for (int i = 0; i < 3; i++)
        MPI_File_write_at(file, (MPI_Offset)i * BYTES, out, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    while (!disk.flushes)
        usleep(1000);
    disk.flush_error = 0;
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_File_close(&file), MPI_ERR_NO_SPACE, name);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    fill_pattern(out, BYTES, (unsigned)world_rank());
    MPI_File file = open_file("data", NEW_FILE, "");
    interleave(file, 4096);
    check_concentrators_serve(file);
    check_turns_are_served(file);
    check_overlap(file, false);
    interleave(file, PIECE);
    check_overlap(file, true);
    check_gathering(file);
    check_order(file);
    check_late_rank(file);
    check_freed_request(&file);
    check_write_behind(NEW_FILE, 2);
    check_write_behind(SCRATCH_FILE, 0);
    check_flush_in_a_pause();
    MPI_Finalize();
    return 0;
}
