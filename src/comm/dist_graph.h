/* Distributed graph topologies, of which each rank holds only its own edges. Edges may repeat. */
#pragma once

#include "context/comm.h"
#include "object/info.h"

/* A user's array of weights. */
struct pc_weights {
    bool given; /* false for MPI_UNWEIGHTED */
    int *items; /* NULL for that, and for MPI_WEIGHTS_EMPTY */
};

int pc_dist_graph_create_adjacent(struct pc_comm *comm, int source_count, const int *sources,
                                  struct pc_weights source_weights, int destination_count,
                                  const int *destinations, struct pc_weights destination_weights,
                                  const struct pc_info *info, struct pc_comm **result);

/* A rank's edges are ordered by the rank that declared them, and then as that one listed them. */
int pc_dist_graph_create(struct pc_comm *comm, int source_count, const int *sources,
                         const int *degrees, const int *destinations, struct pc_weights weights,
                         const struct pc_info *info, struct pc_comm **result);

int pc_dist_graph_neighbors_count(const struct pc_comm *comm, int *source_count,
                                  int *destination_count, bool *weighted);
int pc_dist_graph_neighbors(const struct pc_comm *comm, int source_room, int *sources,
                            struct pc_weights source_weights, int destination_room,
                            int *destinations, struct pc_weights destination_weights);
