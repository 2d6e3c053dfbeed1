// helper
#include "check.h"
#include "counting.h"

/* Each scene makes n things, and uses them in an order that a list would find costly. There are
 * two ranks, and only rank 0 is counted. */
enum { MOST = 10000, LONG_MESSAGE = 3000 };

static int n, rank, numbers[2 * MOST], others[2 * MOST];
static MPI_Request requests[2 * MOST];
static MPI_Comm self, world;

/* Visits each of 0 to n - 1 once, in a scattered order. */
static int scattered(int i)
{
    return (int)(i * 100003LL % n);
}

static void post_receives(int source)
{
    for (int i = 0; i < n; i++)
        MPI_Irecv(&numbers[i], 1, MPI_INT, source, i, self, &requests[i]);
}

static void send_backwards(void)
{
    for (int i = n - 1; i >= 0; i--)
        MPI_Send(&i, 1, MPI_INT, 0, i, self);
}

static void wait_all(int count)
{
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

static void receive_scattered(int source)
{
    for (int i = 0; i < n; i++)
        MPI_Recv(others, LONG_MESSAGE, MPI_BYTE, source, scattered(i), self, MPI_STATUS_IGNORE);
}

static void receives_matched_backwards(void)
{
    post_receives(0);
    send_backwards();
    wait_all(n);
}

static void wildcard_receives_matched_backwards(void)
{
    for (int i = 0; i < n; i++)
        MPI_Irecv(&numbers[i], 1, MPI_INT, i % 2 ? MPI_ANY_SOURCE : 0, i, self, &requests[i]);
    for (int i = 0; i < n; i++)
        MPI_Irecv(&others[i], 1, MPI_INT, 0, MPI_ANY_TAG, self, &requests[n + i]);
    send_backwards();
    send_backwards();
    wait_all(2 * n);
}

static void unexpected_messages(void)
{
    send_backwards();
    receive_scattered(0);
    send_backwards();
    receive_scattered(MPI_ANY_SOURCE);
}

static void matched_probes(void)
{
    static MPI_Message messages[MOST];
    send_backwards();
    for (int i = 0; i < n; i++)
        MPI_Mprobe(MPI_ANY_SOURCE, i, self, &messages[i], MPI_STATUS_IGNORE);
    for (int i = 0; i < n; i++)
        MPI_Mrecv(numbers, 1, MPI_INT, &messages[scattered(i)], MPI_STATUS_IGNORE);
}

static void synchronous_sends(void)
{
    for (int i = 0; i < n; i++)
        MPI_Issend(numbers, LONG_MESSAGE, MPI_BYTE, 0, i, self, &requests[i]);
    receive_scattered(0);
    wait_all(n);
}

static void buffered_sends(void)
{
    int bytes = n * (LONG_MESSAGE + MPI_BSEND_OVERHEAD);
    void *space = malloc((size_t)bytes);
    MPI_Buffer_attach(space, bytes);
    for (int i = 0; i < n; i++)
        MPI_Bsend(numbers, 1 + scattered(i) * 31 % LONG_MESSAGE, MPI_BYTE, 0, i, self);
    receive_scattered(0);
    MPI_Buffer_detach(&space, &bytes);
    free(space);
}

static void cancels(void)
{
    post_receives(0);
    for (int i = 0; i < n; i++)
        MPI_Issend(others, 1, MPI_INT, 0, n + i, self, &requests[n + i]);
    for (int i = 0; i < n; i++) {
        MPI_Cancel(&requests[scattered(i)]);
        MPI_Cancel(&requests[n + scattered(i)]);
    }
    wait_all(2 * n);
}

static void persistent_requests(void)
{
    for (int i = 0; i < n; i++)
        MPI_Recv_init(&numbers[i], 1, MPI_INT, 0, i, self, &requests[i]);
    MPI_Startall(n, requests);
    send_backwards();
    wait_all(n);
    for (int i = 0; i < n; i++)
        MPI_Request_free(&requests[scattered(i)]);
}

/* Each call is given the whole array, so here their number stays the same. */
static void waitany_and_testsome(void)
{
    int index, done;
    post_receives(0);
    for (int i = 1; i <= 10; i++) {
        MPI_Testsome(n, requests, &done, others, MPI_STATUSES_IGNORE);
        MPI_Send(&i, 1, MPI_INT, 0, n - i, self);
        MPI_Waitany(n, requests, &index, MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < n - 10; i++)
        MPI_Send(&i, 1, MPI_INT, 0, i, self);
    wait_all(n);
}

static void partitions(void)
{
    MPI_Precv_init(others, n, 1, MPI_INT, 0, 0, self, MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init(numbers, n, 1, MPI_INT, 0, 0, self, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    for (int i = 0, flag; i < n; i++) {
        MPI_Pready(scattered(i), requests[1]);
        MPI_Parrived(requests[0], scattered(i), &flag);
    }
    wait_all(2);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void partitioned_requests(void)
{
    for (int i = 0; i < n; i++)
        MPI_Precv_init(&others[i], 1, 1, MPI_INT, 0, i, self, MPI_INFO_NULL, &requests[i]);
    for (int i = 0; i < n; i++)
        MPI_Psend_init(numbers, 1, 1, MPI_INT, 0, scattered(i), self, MPI_INFO_NULL,
                       &requests[n + i]);
    MPI_Startall(2 * n, requests);
    for (int i = 0; i < n; i++)
        MPI_Pready(0, requests[n + i]);
    wait_all(2 * n);
    for (int i = 0; i < 2 * n; i++)
        MPI_Request_free(&requests[i]);
}

/* Rank 1 starts nothing until rank 0 has tested each of its requests. */
static void start_and_test(void (*start)(int i))
{
    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
    for (int i = 0; i < n; i++)
        start(i);
    for (int i = 0, flag; i < n; i++)
        MPI_Test(&requests[i], &flag, MPI_STATUS_IGNORE);
    if (rank == 0)
        MPI_Send(NULL, 0, MPI_INT, 1, 0, world);
    for (int i = n - 1; i >= 0; i--)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

static void start_sum(int i)
{
    MPI_Iallreduce(&numbers[i], &others[i], 1, MPI_INT, MPI_BOR, world, &requests[i]);
}

static void pending_collectives(void)
{
    start_and_test(start_sum);
}

static MPI_Comm comms[MOST];

static void start_dup(int i)
{
    MPI_Comm_idup(world, &comms[i], &requests[i]);
}

static void free_comms(void)
{
    for (int i = 0; i < n; i++)
        MPI_Comm_free(&comms[scattered(i)]);
}

static void pending_duplicates(void)
{
    start_and_test(start_dup);
    free_comms();
}

static void communicators(void)
{
    for (int i = 0; i < n; i++) {
        if (i % 2)
            MPI_Comm_dup(world, &comms[i]);
        else
            MPI_Comm_split(world, 0, 0, &comms[i]);
        MPI_Irecv(&numbers[i], 1, MPI_INT, 1 - rank, 0, comms[i], &requests[i]);
    }
    for (int i = 0; i < n; i++)
        MPI_Send(&i, 1, MPI_INT, 1 - rank, 0, comms[scattered(i)]);
    wait_all(n);
    free_comms();
}

static void attributes(void)
{
    MPI_Comm copy;
    for (int i = 0; i < n; i++) {
        MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &numbers[i], NULL);
        MPI_Comm_set_attr(self, numbers[i], others);
    }
    MPI_Comm_dup(self, &copy);
    for (int i = 0; i < n; i++) {
        MPI_Comm_get_attr(copy, numbers[i], &(void *){NULL}, &(int){0});
        MPI_Comm_delete_attr(self, numbers[scattered(i)]);
    }
    MPI_Comm_free(&copy);
    for (int i = 0; i < n; i++)
        MPI_Comm_free_keyval(&numbers[scattered(i)]);
}

static void info_keys(void)
{
    char key[MPI_MAX_INFO_KEY + 1];
    MPI_Info info, copy;
    MPI_Info_create(&info);
    for (int i = 0; i < n; i++) {
        snprintf(key, sizeof key, "key %d", i);
        MPI_Info_set(info, key, "value");
    }
    MPI_Info_dup(info, &copy);
    for (int i = 0; i < n; i++) {
        MPI_Info_get_nthkey(copy, scattered(i), key);
        MPI_Info_delete(info, key);
    }
    MPI_Info_free(&info);
    MPI_Info_free(&copy);
}

static void allocations(void)
{
    static void *blocks[MOST];
    for (int i = 0; i < n; i++)
        MPI_Alloc_mem(100, MPI_INFO_NULL, &blocks[i]);
    for (int i = 0; i < n; i++)
        MPI_Free_mem(blocks[scattered(i)]);
}

enum { SLOT = 64 }; /* the bytes from one block of a ragged type to the next */
static char spread[MOST * SLOT], packed[MOST * SLOT];

static MPI_Datatype ragged_type(bool is_ascending)
{
    MPI_Datatype type;
    for (int i = 0; i < n; i++) {
        numbers[i] = 1 + scattered(i) % (SLOT - 1);
        others[i] = SLOT * (is_ascending ? i : scattered(i));
    }
    MPI_Type_indexed(n, numbers, others, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    return type;
}

static void blocks_of_a_type(void)
{
    MPI_Datatype type = ragged_type(false);
    MPI_Status status;
    MPI_Sendrecv(spread, 1, type, 0, 0, packed, 1, type, 0, 0, self, &status);
    MPI_Get_elements(&status, type, &(int){0});
    MPI_Pack(spread, 1, type, packed, sizeof packed, &(int){0}, self);
    MPI_Pack_external("external32", spread, 1, type, packed, sizeof packed, &(MPI_Aint){0});
    MPI_Type_free(&type);
}

static void members_of_a_struct(void)
{
    static MPI_Datatype members[MOST];
    static MPI_Aint places[MOST];
    MPI_Datatype type;
    for (int i = 0; i < n; i++) {
        MPI_Type_vector(2 + i % 3, 1, 2, i % 2 ? MPI_INT : MPI_DOUBLE, &members[i]);
        numbers[i] = 1;
        places[i] = (MPI_Aint)SLOT * scattered(i);
    }
    MPI_Type_create_struct(n, numbers, places, members, &type);
    MPI_Type_commit(&type);
    for (int i = 0; i < n; i++)
        MPI_Type_free(&members[scattered(i)]);
    MPI_Sendrecv(spread, 1, type, 0, 0, packed, 1, type, 0, 0, self, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
}

static void window_operations(void)
{
    MPI_Win win;
    MPI_Win_create(packed, sizeof packed, 1, MPI_INFO_NULL, world, &win);
    MPI_Win_lock_all(0, win);
    for (int i = 0; i < n; i++) {
        MPI_Accumulate(numbers, 1, MPI_INT, 1 - rank, (MPI_Aint)SLOT * scattered(i), 1, MPI_INT,
                       MPI_BOR, win);
        MPI_Rget(&others[i], 1, MPI_INT, 1 - rank, (MPI_Aint)SLOT * i + 8, 1, MPI_INT, win,
                 &requests[i]);
    }
    for (int i = 0; i < n; i++)
        MPI_Wait(&requests[scattered(i)], MPI_STATUS_IGNORE);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
}

static void attached_regions(void)
{
    MPI_Win win;
    MPI_Win_create_dynamic(MPI_INFO_NULL, self, &win);
    for (int i = n - 1; i >= 0; i--)
        MPI_Win_attach(win, &spread[(size_t)i * SLOT], SLOT / 2);
    for (int i = 0; i < n; i++)
        MPI_Win_detach(win, &spread[(size_t)scattered(i) * SLOT]);
    MPI_Win_free(&win);
}

static MPI_File open_file(void)
{
    MPI_File file;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    CHECK_EQ(MPI_File_open(world, "data", mode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    return file;
}

static void pieces_of_a_view(void)
{
    MPI_File file = open_file();
    MPI_Datatype type = ragged_type(true);
    int bytes;
    MPI_Type_size(type, &bytes);
    MPI_File_set_view(file, (MPI_Offset)rank * n * SLOT, MPI_BYTE, type, "native", MPI_INFO_NULL);
    MPI_File_write_at_all(file, 0, packed, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, 0, spread, 1, type, MPI_STATUS_IGNORE);
    MPI_File_write_at(file, 0, spread, 1, type, MPI_STATUS_IGNORE);
    for (int i = 0; i < n; i++)
        MPI_File_read_at(file, (MPI_Offset)scattered(i) * 16, packed, 1, MPI_BYTE,
                         MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
    MPI_File_close(&file);
}

static void file_requests(void)
{
    MPI_File file = open_file();
    for (int i = 0; i < n; i++)
        MPI_File_iwrite_at(file, (MPI_Offset)SLOT * scattered(i) + rank, packed, 1, MPI_BYTE,
                           &requests[i]);
    for (int i = n - 1; i >= 0; i--)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

#define SCENE(name) \
    {               \
#name, name \
    }

static const struct scene {
    const char *name;
    void (*run)(void);
} scenes[] = {
    SCENE(receives_matched_backwards),
    SCENE(wildcard_receives_matched_backwards),
    SCENE(unexpected_messages),
    SCENE(matched_probes),
    SCENE(synchronous_sends),
    SCENE(buffered_sends),
    SCENE(cancels),
    SCENE(persistent_requests),
    SCENE(waitany_and_testsome),
    SCENE(partitions),
    SCENE(partitioned_requests),
    SCENE(pending_collectives),
    SCENE(pending_duplicates),
    SCENE(communicators),
    SCENE(attributes),
    SCENE(info_keys),
    SCENE(allocations),
    SCENE(blocks_of_a_type),
    SCENE(members_of_a_struct),
    SCENE(window_operations),
    SCENE(attached_regions),
    SCENE(pieces_of_a_view),
    SCENE(file_requests),
};

static void play(const struct scene *scene, int things)
{
    char name[100];
    n = things;
    snprintf(name, sizeof name, "%s %d", scene->name, n);
    MPI_Comm_dup(MPI_COMM_SELF, &self);
    MPI_Comm_dup(MPI_COMM_WORLD, &world);
    start_counting();
    scene->run();
    stop_counting(name);
    MPI_Comm_free(&self);
    MPI_Comm_free(&world);
}

/* The arguments are the sizes. */
int main(int count, char **arguments)
{
    MPI_Init(NULL, NULL);
    rank = world_rank();
    for (const struct scene *scene = scenes; scene < scenes + COUNT_OF(scenes); scene++) {
        for (int i = 1; i < count; i++) {
            int things = (int)strtol(arguments[i], NULL, 10);
            CHECK(things > 10 && things <= MOST);
            play(scene, things);
        }
    }
    MPI_Finalize();
    return 0;
}
