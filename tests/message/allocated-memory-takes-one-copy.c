// ranks: 2
// env: PARCELL_SINGLE_COPY=on
// env: PARCELL_SINGLE_COPY=off
// env: PARCELL_SINGLE_COPY=on PARCELL_TRANSPORT=net
#include "check.h"
#include "random.h"

#define WORLD MPI_COMM_WORLD

enum { HEAP, ALLOCATED, WINDOW, KINDS };
enum { ROOM = 1 << 20, LEAST = 70000, LONGER_THAN_A_VIEW = (33 << 20) + 5 };

static int rank, peer;

static MPI_T_pvar_session session;

static MPI_T_pvar_handle start_counter(const char *name)
{
    int index, count;
    MPI_T_pvar_handle handle;
    CHECK_EQ(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_AGGREGATE, &index), MPI_SUCCESS);
    MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count);
    MPI_T_pvar_start(session, handle);
    return handle;
}

/* Either rank sends, or both do. The receive may be too short. */
static void transfer(struct random *random, char *out, char *in, unsigned seed)
{
    int senders = random_between(random, 1, 3), bytes = random_between(random, LEAST, ROOM / 4);
    int room = seed % 5 ? bytes : random_between(random, 1, bytes - 1);
    bool receives = senders >> peer & 1;
    out += random_between(random, 0, 999);
    in += ROOM / 2 + random_between(random, 1, 999);
    fill_pattern(out, (size_t)bytes, seed + (unsigned)rank);
    memset(in - 1, 0, (size_t)bytes + 2);
    int error =
        MPI_Sendrecv(out, bytes, MPI_CHAR, senders >> rank & 1 ? peer : MPI_PROC_NULL, 0, in, room,
                     MPI_CHAR, receives ? peer : MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    if (receives && room < bytes)
        CHECK_ERROR(error, MPI_ERR_TRUNCATE, "the receive buffer holds");
    else
        CHECK_EQ(error, MPI_SUCCESS);
    CHECK(!receives || has_pattern(in, (size_t)room, seed + (unsigned)peer));
    CHECK(in[-1] == 0 && in[room] == 0);
}

/* The memory is new in each round, often at the addresses of the old. */
static void between_all_kinds_of_memory(struct random *random)
{
    MPI_Win window;
    char *memory[KINDS] = {allocate(ROOM)};
    MPI_Alloc_mem(ROOM, MPI_INFO_NULL, &memory[ALLOCATED]);
    MPI_Win_allocate(ROOM, 1, MPI_INFO_NULL, WORLD, &memory[WINDOW], &window);
    for (unsigned seed = 0; seed < 2 * KINDS * KINDS; seed++)
        transfer(random, memory[seed % KINDS], memory[seed / KINDS % KINDS], seed);
    MPI_Win_free(&window);
    MPI_Free_mem(memory[ALLOCATED]);
    free(memory[HEAP]);
}

static void a_long_message_needs_no_chunks(void)
{
    char *memory;
    const char *setting = getenv("PARCELL_SINGLE_COPY");
    bool is_off = setting && strcmp(setting, "off") == 0;
    MPI_T_pvar_handle counter = start_counter(is_off ? "pipelined_bytes" : "single_copy_bytes");
    unsigned long long bytes;
    MPI_Alloc_mem(LONGER_THAN_A_VIEW, MPI_INFO_NULL, &memory);
    if (rank == 0) {
        fill_pattern(memory, LONGER_THAN_A_VIEW, 7);
        MPI_Send(memory, LONGER_THAN_A_VIEW, MPI_CHAR, 1, 0, WORLD);
    } else {
        MPI_Recv(memory, LONGER_THAN_A_VIEW, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK(has_pattern(memory, LONGER_THAN_A_VIEW, 7));
        MPI_T_pvar_read(session, counter, &bytes);
        CHECK_EQ(bytes, LONGER_THAN_A_VIEW);
    }
    MPI_Free_mem(memory);
}

int main(void)
{
    struct random random = random_stream(0);
    MPI_Init(NULL, NULL);
    return_errors();
    rank = world_rank(), peer = 1 - rank;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    MPI_T_pvar_session_create(&session);
    a_long_message_needs_no_chunks();
    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
    for (int round = 0; round < 3; round++)
        between_all_kinds_of_memory(&random);
    MPI_Finalize();
    return 0;
}
