// ranks: 3
// threads
// env: PARCELL_SUBFILES=8 PARCELL_STRIPE_SIZE=100 PARCELL_CONCENTRATORS=2
// env: PARCELL_PRETEND_HOSTS=2
// In atomic mode no read sees part of a write, and threads of all ranks that append at the shared
// pointer neither lose nor tear a record.
#include "files.h"

#include <pthread.h>

enum { LENGTH = 2000, ROUNDS = 100, THREADS = 3, RECORD = 70, MOST_RANKS = 8 };

static MPI_File file;

static void check_uniform(const int *values, int count)
{
    for (int i = 1; i < count; i++)
        CHECK_EQ(values[i], values[0]);
}

static void fill(int *values, int count, int value)
{
    for (int i = 0; i < count; i++)
        values[i] = value;
}

static void check_atomic_mode(void)
{
    static int values[LENGTH];
    int is_atomic;
    MPI_Datatype spaced;
    MPI_Type_vector(LENGTH / 20, 20, 31, MPI_INT, &spaced);
    MPI_Type_commit(&spaced);
    MPI_File_set_view(file, 0, MPI_INT, spaced, "native", MPI_INFO_NULL);
    MPI_Type_free(&spaced);
    MPI_File_get_atomicity(file, &is_atomic);
    CHECK(!is_atomic);
    MPI_File_set_atomicity(file, 1);
    MPI_File_get_atomicity(file, &is_atomic);
    CHECK(is_atomic);
    for (int round = 0; round < ROUNDS; round++) {
        fill(values, LENGTH, round * 10 + world_rank());
        (round % 4 ? MPI_File_write_at : MPI_File_write_at_all)(file, 0, values, LENGTH, MPI_INT,
                                                                MPI_STATUS_IGNORE);
        MPI_File_read_at(file, 0, values, LENGTH, MPI_INT, MPI_STATUS_IGNORE);
        check_uniform(values, LENGTH);
    }
    MPI_File_set_atomicity(file, 0);
}

static void *append(void *argument)
{
    int record[RECORD], writer = world_rank() * THREADS + *(int *)argument;
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request request = MPI_REQUEST_NULL;
        fill(record, RECORD, writer * ROUNDS + round);
        if (round % 2)
            MPI_File_write_shared(file, record, RECORD, MPI_INT, MPI_STATUS_IGNORE);
        else
            MPI_File_iwrite_shared(file, record, RECORD, MPI_INT, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void check_appending(void)
{
    pthread_t threads[THREADS];
    int numbers[THREADS], record[RECORD], next[MOST_RANKS * THREADS] = {0};
    int records = world_size() * THREADS * ROUNDS;
    MPI_File_set_size(file, 0);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        pthread_create(&threads[i], NULL, append, &numbers[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(size_of(file), sizeof record * records);
    for (int i = 0; i < records; i++) {
        MPI_File_read(file, record, RECORD, MPI_INT, MPI_STATUS_IGNORE);
        check_uniform(record, RECORD);
        CHECK_EQ(record[0] % ROUNDS, next[record[0] / ROUNDS]++);
    }
}

int main(void)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    file = open_file("data", SCRATCH_FILE, "");
    check_atomic_mode();
    check_appending();
    MPI_File_close(&file);
    MPI_Finalize();
    return 0;
}
