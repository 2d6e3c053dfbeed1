/* Which ranks share a host, be it real or pretended. */
#pragma once

#include "check.h"

enum { MOST_RANKS = 16 };

/* Hosts are numbered in the order of their lowest ranks. */
struct placement {
    int rank, size, hosts;
    int host_of[MOST_RANKS];
};

static inline struct placement placement_of(MPI_Comm comm)
{
    struct placement placement = {0};
    int lowest[MOST_RANKS];
    MPI_Comm host;
    MPI_Comm_rank(comm, &placement.rank);
    MPI_Comm_size(comm, &placement.size);
    CHECK(placement.size <= MOST_RANKS);
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Allreduce(&placement.rank, &lowest[placement.rank], 1, MPI_INT, MPI_MIN, host);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_INT, lowest, 1, MPI_INT, comm);
    MPI_Comm_free(&host);
    for (int rank = 0; rank < placement.size; rank++)
        placement.host_of[rank] =
            lowest[rank] == rank ? placement.hosts++ : placement.host_of[lowest[rank]];
    return placement;
}

/* A copy of MPI_COMM_WORLD whose ranks go round the hosts. */
static inline MPI_Comm dealt_over_hosts(void)
{
    struct placement world = placement_of(MPI_COMM_WORLD);
    int earlier = 0;
    for (int rank = 0; rank < world.rank; rank++)
        earlier += world.host_of[rank] == world.host_of[world.rank];
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, earlier, &comm);
    return comm;
}

/* Then no communicator has a board. */
static inline bool world_is_networked(void)
{
    const char *transport = getenv("PARCELL_TRANSPORT");
    return (transport && strcmp(transport, "net") == 0) || placement_of(MPI_COMM_WORLD).hosts > 1;
}
