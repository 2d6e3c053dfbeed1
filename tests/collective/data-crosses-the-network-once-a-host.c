// ranks: 7
// env: PARCELL_PRETEND_HOSTS=3
/* Counts the bytes and packets that all ranks together send through the network in one call. */
#include "calls.h"
#include "placement.h"

enum { LONGEST = 1 << 20, HEADING = 256 /* bytes of a packet, at most, that are not data */ };

static char sent[LONGEST], got[LONGEST];
static MPI_T_pvar_session session;
static MPI_T_pvar_handle counters[2];

struct traffic {
    long long bytes, packets;
};

static void open_counters(void)
{
    static const char *const names[] = {"network_bytes", "network_packets"};
    int provided, index, count;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_pvar_session_create(&session);
    for (int i = 0; i < 2; i++) {
        if (MPI_T_pvar_get_index(names[i], MPI_T_PVAR_CLASS_AGGREGATE, &index) != MPI_SUCCESS)
            CHECK_EQ(MPI_T_pvar_get_index(names[i], MPI_T_PVAR_CLASS_COUNTER, &index), MPI_SUCCESS);
        MPI_T_pvar_handle_alloc(session, index, NULL, &counters[i], &count);
        MPI_T_pvar_start(session, counters[i]);
    }
}

static struct traffic so_far(void)
{
    struct traffic traffic;
    MPI_T_pvar_read(session, counters[0], &traffic.bytes);
    MPI_T_pvar_read(session, counters[1], &traffic.packets);
    return traffic;
}

static struct traffic traffic_of(struct call call)
{
    struct traffic before = so_far();
    CHECK_EQ(make_call(&call), MPI_SUCCESS);
    if (call.form == PERSISTENT)
        MPI_Start(&call.request);
    MPI_Wait(&call.request, MPI_STATUS_IGNORE);
    struct traffic after = so_far();
    if (call.form == PERSISTENT)
        MPI_Request_free(&call.request);
    long long sums[] = {after.bytes - before.bytes, after.packets - before.packets};
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_LONG_LONG, MPI_SUM, call.comm);
    return (struct traffic){sums[0], sums[1]};
}

/* `copies` of a block must cross. In a short call, that takes at most `packets`. */
static void check(MPI_Comm comm, enum kind kind, int block, int copies, int packets)
{
    int counts[MOST_RANKS], places[MOST_RANKS];
    for (int rank = 0; rank < MOST_RANKS; rank++)
        counts[rank] = block, places[rank] = rank * block;
    struct call call = {.kind = kind, .op = MPI_SUM, .root = 1, .comm = comm};
    call.send = (struct side){sent, block, MPI_UNSIGNED_CHAR, counts, places, NULL, NULL, NULL};
    call.receive = call.send;
    call.receive.base = got;
    call.request = MPI_REQUEST_NULL;
    for (call.form = BLOCKING; call.form < FORMS; call.form++) {
        struct traffic traffic = traffic_of(call);
        long long needed = (long long)copies * block;
        if (traffic.bytes < needed / 2 || traffic.bytes > needed + traffic.packets * HEADING ||
            (block < 1024 && traffic.packets > packets))
            FAIL("kind %d, form %d, blocks of %d: %lld bytes in %lld packets, for %lld in %d", kind,
                 call.form, block, traffic.bytes, traffic.packets, needed, packets);
    }
}

static void check_all(MPI_Comm comm, int block)
{
    struct placement placement = placement_of(comm);
    int size = placement.size, hosts = placement.hosts, others = hosts - 1;
    int far_from_root = 0, far_pairs = 0;
    for (int a = 0; a < size; a++) {
        far_from_root += placement.host_of[a] != placement.host_of[1];
        for (int b = 0; b < size; b++)
            far_pairs += placement.host_of[a] != placement.host_of[b];
    }
    check(comm, BARRIER, 0, 0, hosts * others);
    check(comm, BCAST, block, others, others);
    check(comm, REDUCE, block, block < 65536 ? others : 2 * others, others);
    check(comm, ALLREDUCE, block, 2 * others, 2 * others);
    if (block * size > LONGEST)
        return;
    check(comm, GATHER, block, far_from_root, others);
    check(comm, SCATTER, block, far_from_root, others);
    check(comm, GATHERV, block, far_from_root, far_from_root);
    check(comm, SCATTERV, block, far_from_root, far_from_root);
    check(comm, ALLGATHER, block, size * others, hosts * others);
    check(comm, ALLGATHERV, block, size * others, hosts * others);
    check(comm, REDUCE_SCATTER, block, size * others, hosts * others);
    check(comm, ALLTOALL, block, far_pairs, hosts * others);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    open_counters();
    MPI_Comm comms[] = {MPI_COMM_WORLD, dealt_over_hosts()};
    const char *transport = getenv("PARCELL_TRANSPORT");
    for (int i = 0; i < 2 && !(transport && strcmp(transport, "net") == 0); i++) {
        check_all(comms[i], 64);
        check_all(comms[i], 20000);
        check_all(comms[i], LONGEST);
    }
    MPI_Comm_free(&comms[1]);
    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
    return MPI_Finalize();
}
