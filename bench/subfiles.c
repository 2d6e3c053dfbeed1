/* Times subfiles against one shared file, in the current folder.
 *
 *   mpiexec -n RANKS subfiles [MIB_PER_RANK [SUBFILES [STRIPE_SIZE]]]
 *
 * The ranks' pieces interleave. Each figure is the median of several runs, in MB/s for all ranks
 * together. "create" writes a new file, "rewrite" and "read" find it in the page cache, and
 * "+sync" is "create" with the flush to storage included.
 */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS = 5, MIB = 1 << 20 };
enum phase { CREATE, WITH_SYNC, REWRITE, READ, PHASES };

struct pattern {
    const char *name;
    int piece;
    bool collective;
};

static int rank, size, bytes;
static char *out, *in;

static MPI_File open_file(MPI_Info hints, int piece)
{
    MPI_File file;
    MPI_Datatype block, tile;
    int amode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File_open(MPI_COMM_WORLD, "subfiles.dat", amode, hints, &file);
    MPI_Type_contiguous(piece, MPI_BYTE, &block);
    MPI_Type_create_resized(block, 0, (MPI_Aint)piece * size, &tile);
    MPI_Type_commit(&tile);
    MPI_File_set_view(file, (MPI_Offset)piece * rank, MPI_BYTE, tile, "native", MPI_INFO_NULL);
    MPI_Type_free(&block);
    MPI_Type_free(&tile);
    return file;
}

static double lap(void)
{
    static double before;
    MPI_Barrier(MPI_COMM_WORLD);
    double now = MPI_Wtime(), seconds = now - before;
    before = now;
    return seconds;
}

static void write_share(MPI_File file, bool collective)
{
    (collective ? MPI_File_write_at_all : MPI_File_write_at)(file, 0, out, bytes, MPI_BYTE,
                                                             MPI_STATUS_IGNORE);
}

static void run_once(const struct pattern *pattern, MPI_Info hints, double seconds[][RUNS], int run)
{
    MPI_File file = open_file(hints, pattern->piece);
    memset(in, 0, (size_t)bytes);
    lap();
    write_share(file, pattern->collective);
    seconds[CREATE][run] = lap();
    MPI_File_sync(file);
    seconds[WITH_SYNC][run] = seconds[CREATE][run] + lap();
    write_share(file, pattern->collective);
    seconds[REWRITE][run] = lap();
    (pattern->collective ? MPI_File_read_at_all : MPI_File_read_at)(file, 0, in, bytes, MPI_BYTE,
                                                                    MPI_STATUS_IGNORE);
    seconds[READ][run] = lap();
    MPI_File_close(&file);
    if (memcmp(in, out, (size_t)bytes) != 0) {
        fprintf(stderr, "rank %d read other bytes than it wrote\n", rank);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void measure(const struct pattern *pattern, const char *subfiles, const char *stripe_size)
{
    double seconds[PHASES][RUNS];
    MPI_Info hints;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "parcell_subfiles", subfiles);
    MPI_Info_set(hints, "parcell_stripe_size", stripe_size);
    for (int run = 0; run < RUNS; run++)
        run_once(pattern, hints, seconds, run);
    MPI_Info_free(&hints);
    if (rank != 0)
        return;
    printf("%-20s %8s", pattern->name, subfiles);
    for (int phase = 0; phase < PHASES; phase++) {
        qsort(seconds[phase], RUNS, sizeof(double), ascending);
        printf(" %8.0f", (double)bytes * size / seconds[phase][RUNS / 2] / 1e6);
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    static const struct pattern patterns[] = {
        {"256 B, collective", 256, true},
        {"4 KiB, collective", 4096, true},
        {"4 KiB, independent", 4096, false},
        {"1 MiB, independent", MIB, false},
    };
    char one_each[16];
    long mib = argc > 1 ? strtol(argv[1], NULL, 10) : 32;
    if (mib < 1 || mib > 2047) {
        fprintf(stderr, "usage: subfiles [MIB_PER_RANK [SUBFILES [STRIPE_SIZE]]]\n");
        return 2;
    }
    MPI_Init(NULL, NULL);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    snprintf(one_each, sizeof one_each, "%d", size);
    bytes = (int)mib * MIB;
    MPI_Alloc_mem(bytes, MPI_INFO_NULL, &out);
    MPI_Alloc_mem(bytes, MPI_INFO_NULL, &in);
    for (int i = 0; i < bytes; i++)
        out[i] = (char)(1 + (i + rank) % 251);
    if (rank == 0)
        printf("%-20s %8s %8s %8s %8s %8s\n", "pieces", "subfiles", "create", "+sync", "rewrite",
               "read");
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        measure(&patterns[i], "0", "1");
        measure(&patterns[i], argc > 2 ? argv[2] : one_each, argc > 3 ? argv[3] : "256K");
    }
    MPI_Free_mem(out);
    MPI_Free_mem(in);
    MPI_Finalize();
    return 0;
}
