// helper
/* Makes the mistake that its arguments name, on three ranks. The script
 * finds the lines that a report must name by their comments. */
#include "check.h"

#define WORLD MPI_COMM_WORLD

static int rank, out[4096], in[4096];
static const char *way;
static MPI_Request requests[2];

static bool is(const char *word)
{
    return strcmp(way, word) == 0;
}

static void wait_for(int index)
{
    MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
}

static MPI_Datatype record(int ints, MPI_Datatype tail)
{
    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){ints, 1}, (MPI_Aint[]){0, 64},
                           (MPI_Datatype[]){MPI_INT, tail}, &type);
    MPI_Type_commit(&type);
    return type;
}

static MPI_Datatype every_other(int count)
{
    MPI_Datatype type;
    MPI_Type_vector(count, 1, 2, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

/* Rank 0 against the others. */
static MPI_Comm halves(void)
{
    MPI_Comm half, inter;
    MPI_Comm_split(WORLD, rank > 0, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank ? 0 : 1, 0, &inter);
    return inter;
}

static void send_some_way(MPI_Comm comm, int to, int count, MPI_Datatype type)
{
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    if (is("buffered")) {
        MPI_Bsend(out, count, type, to, 0, comm);
    } else if (is("nonblocking")) {
        MPI_Isend(out, count, type, to, 0, comm, requests);
        wait_for(0);
    } else if (is("persistent")) {
        MPI_Send_init(out, count, type, to, 0, comm, requests);
        MPI_Start(requests);
        wait_for(0);
    } else {
        MPI_Send(out, count, type, to, 0, comm); /* sent */
    }
}

static void receive_some_way(MPI_Comm comm, int count, MPI_Datatype type)
{
    MPI_Message message;
    requests[0] = MPI_REQUEST_NULL;
    if (is("nonblocking")) {
        MPI_Irecv(in, count, type, MPI_ANY_SOURCE, 0, comm, requests);
    } else if (is("persistent")) {
        MPI_Recv_init(in, count, type, 0, 0, comm, requests);
        MPI_Start(requests);
    } else if (is("probed")) {
        MPI_Mprobe(0, 0, comm, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(in, count, type, &message, MPI_STATUS_IGNORE);
    } else if (is("improbed")) {
        MPI_Mprobe(0, 0, comm, &message, MPI_STATUS_IGNORE);
        MPI_Imrecv(in, count, type, &message, requests);
    } else if (is("exchanged")) {
        MPI_Sendrecv_replace(in, count, type, MPI_PROC_NULL, 0, 0, 0, comm, MPI_STATUS_IGNORE);
    } else {
        MPI_Recv(in, count, type, 0, 0, comm, MPI_STATUS_IGNORE); /* received */
    }
    wait_for(0);
}

static void types(void)
{
    MPI_Comm comm = is("inter") ? halves() : WORLD;
    MPI_Datatype sent = is("derived") ? record(2, MPI_FLOAT) : MPI_FLOAT;
    MPI_Datatype wanted = is("derived") ? record(3, MPI_FLOAT) : is("bytes") ? MPI_BYTE : MPI_INT;
    if (rank == 0)
        send_some_way(comm, is("inter") ? 0 : 1, 4, sent);
    if (rank == 1)
        receive_some_way(comm, 16, wanted);
}

static void partitions(void)
{
    if (rank == 0)
        MPI_Psend_init(out, 1, 4, MPI_FLOAT, 1, 0, WORLD, MPI_INFO_NULL, requests);
    else if (rank == 1)
        MPI_Precv_init(in, 2, 2, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, requests);
    else
        return;
    MPI_Start(requests);
    if (rank == 0)
        MPI_Pready(0, requests[0]);
    wait_for(0);
}

static void collective_types(void)
{
    MPI_Datatype type = rank == 2 ? MPI_FLOAT : MPI_INT, all[] = {MPI_INT, MPI_INT, MPI_INT};
    const int ones[] = {1, 1, 1}, places[] = {0, 4, 8};
    MPI_Comm ring;
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){1}, 0, &ring);
    if (is("Bcast"))
        MPI_Bcast(in, 1, type, 0, WORLD);
    if (is("Gather"))
        MPI_Gather(out, 1, type, in, 1, MPI_INT, 1, WORLD);
    if (is("Scatterv"))
        MPI_Scatterv(out, ones, places, MPI_INT, in, 1, type, 0, WORLD);
    if (is("Allgather"))
        MPI_Allgather(out, 1, MPI_FLOAT, in, 1, MPI_INT, WORLD);
    if (is("Allgatherv"))
        MPI_Allgatherv(MPI_IN_PLACE, 0, type, in, ones, places, type, WORLD);
    if (is("Alltoallw"))
        MPI_Alltoallw(out, ones, places, all, in, ones, places,
                      (MPI_Datatype[]){MPI_INT, type, MPI_INT}, WORLD);
    if (is("Reduce_scatter"))
        MPI_Reduce_scatter(out, in, ones, type, MPI_SUM, WORLD);
    if (is("Neighbor_alltoall"))
        MPI_Neighbor_alltoall(out, 1, type, in, 1, MPI_INT, ring);
    if (is("Gatherv"))
        MPI_Gatherv(out, 1, type, in, ones, places, MPI_INT, rank ? 0 : MPI_ROOT, halves());
    if (is("Iscan") && !MPI_Iscan(out, in, 1, type, MPI_SUM, WORLD, requests))
        wait_for(0);
    if (is("Alltoall_init"))
        MPI_Alltoall_init(out, 1, type, in, 1, type, WORLD, MPI_INFO_NULL, requests);
}

static void add(void *from, void *to, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)to)[i] += ((int *)from)[i];
}

static void ops(void)
{
    MPI_Op op = rank == 1 ? MPI_MAX : MPI_SUM;
    if (is("user") && rank == 1)
        MPI_Op_create(add, true, &op);
    if (is("nonblocking") && !MPI_Ireduce(out, in, 1, MPI_INT, op, 0, WORLD, requests))
        wait_for(0);
    else
        MPI_Allreduce(out, in, 1, MPI_INT, op, is("inter") ? halves() : WORLD);
}

static void arguments(void)
{
    const int places[] = {0, 4, 8};
    if (is("root"))
        MPI_Gather(out, 1, MPI_INT, in, 1, MPI_INT, rank, WORLD);
    if (is("shares"))
        MPI_Reduce_scatter(out, in, (int[]){1, rank, 2 - rank}, MPI_INT, MPI_SUM, WORLD);
    if (is("empty"))
        MPI_Alltoallv(out, (int[]){0, 0, 0}, places, MPI_INT, in, (int[]){rank == 1, 0, 0}, places,
                      MPI_INT, WORLD);
    if (is("kind") && rank)
        MPI_Barrier(WORLD);
    else if (is("kind"))
        MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
}

static void changed(void)
{
    if (is("collective")) {
        MPI_Iallreduce(out, in, 100, MPI_INT, MPI_SUM, WORLD, requests);
    } else if (is("persistent")) {
        MPI_Send_init(out, 1, every_other(50), rank, 0, WORLD, requests);
        MPI_Start(requests);
    } else {
        MPI_Isend(out, 4096, MPI_INT, rank, 0, WORLD, requests); /* in flight */
    }
    if (!is("collective"))
        MPI_Recv(in, 4096, MPI_INT, rank, 0, WORLD, MPI_STATUS_IGNORE);
    out[98] = rank == 1;
    wait_for(0);
}

static void overlap(void)
{
    MPI_Datatype twice;
    MPI_Type_create_indexed_block(3, 2, (int[]){8, 0, 7}, MPI_INT, &twice);
    MPI_Type_commit(&twice);
    MPI_Irecv(in, 1, every_other(50), rank, 0, WORLD, requests); /* pending */
    if (is("receive"))
        MPI_Irecv(&in[97], 2, MPI_INT, rank, 1, WORLD, &requests[1]);
    if (is("send"))
        MPI_Send(&in[2], 1, MPI_INT, rank, 1, WORLD);
    if (is("collective"))
        MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
    if (is("itself"))
        MPI_Recv(out, 1, twice, rank, 1, WORLD, MPI_STATUS_IGNORE);
    if (is("exchange"))
        MPI_Sendrecv(out, 2, MPI_INT, rank, 1, &out[1], 2, MPI_INT, rank, 1, WORLD,
                     MPI_STATUS_IGNORE);
    if (is("blocks"))
        MPI_Gatherv(&out[99], 2, MPI_INT, out, (int[]){2, 2, 2}, (int[]){0, 2, 3}, MPI_INT, 0,
                    WORLD);
    MPI_Barrier(WORLD);
}

static void ready(void)
{
    if (rank == 0 && is("persistent")) {
        MPI_Rsend_init(out, 1, MPI_INT, 1, 0, WORLD, requests);
        MPI_Start(requests);
    } else if (rank == 0) {
        MPI_Rsend(out, 1, MPI_INT, 1, 0, WORLD); /* ready */
    }
    MPI_Barrier(WORLD);
    if (rank == 1)
        receive_some_way(WORLD, 1, MPI_INT);
    MPI_Barrier(WORLD);
}

static void buffering(void)
{
    if (is("collective") && rank == 0)
        MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
    if (is("collective"))
        MPI_Sendrecv(out, 1, MPI_INT, rank ? MPI_PROC_NULL : 1, 0, in, 1, MPI_INT,
                     rank == 1 ? 0 : MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    if (is("collective") && rank > 0)
        MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
    if (is("collective"))
        return;
    send_some_way(WORLD, (rank + 1) % 3, 1000, MPI_INT);
    MPI_Recv(in, 1000, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
}

static void left(void)
{
    MPI_Message message;
    if (is("collective"))
        MPI_Ibarrier(WORLD, requests);
    if (is("unwaited") && rank == 1)
        MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, requests); /* unwaited */
    if (is("freed") && rank == 1 && !MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, requests))
        MPI_Request_free(requests);
    if ((is("buffered") || is("blocking") || is("unwaited") || is("probed")) && rank == 0)
        send_some_way(WORLD, 1, 1, MPI_INT);
    if (is("abandoned") && rank == 0 && !MPI_Isend(out, 1, MPI_INT, 1, 0, WORLD, requests))
        MPI_Request_free(requests);
    if (is("probed") && rank == 1)
        MPI_Mprobe(0, 0, WORLD, &message, MPI_STATUS_IGNORE);
}

static void leaks(void)
{
    MPI_Comm comm;
    MPI_Group group;
    MPI_Op op;
    MPI_Comm_dup(WORLD, &comm); /* leaked */
    MPI_Comm_group(WORLD, &group);
    MPI_Op_create(add, true, &op);
    MPI_Recv_init(in, 1, MPI_INT, 0, 0, WORLD, requests);
    for (volatile int i = 0; i < 5; i++)
        every_other(2);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*make)(void);
    } mistakes[] = {{"types", types},
                    {"partitions", partitions},
                    {"ops", ops},
                    {"collective_types", collective_types},
                    {"arguments", arguments},
                    {"changed", changed},
                    {"overlap", overlap},
                    {"ready", ready},
                    {"buffering", buffering},
                    {"left", left},
                    {"leaks", leaks}};
    CHECK_EQ(argc, 3);
    way = argv[2];
    MPI_Init(NULL, NULL);
    return_errors();
    rank = world_rank();
    for (int i = 0; getenv("BUSY_FIRST") && i < 40; i++) /* so that the world has a board */
        MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < COUNT_OF(mistakes); i++)
        if (strcmp(argv[1], mistakes[i].name) == 0)
            mistakes[i].make();
    MPI_Finalize();
    return 0;
}
