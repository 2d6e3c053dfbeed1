/* Graph topologies, which every rank holds whole. Node i's edges end before edges[ends[i]]. */
#pragma once

#include "context/comm.h"

int pc_graph_create(struct pc_comm *comm, int nodes, const int *ends, const int *edges,
                    struct pc_comm **result);
int pc_graph_map(const struct pc_comm *comm, int nodes, const int *ends, const int *edges,
                 int *rank);

int pc_graphdims_get(const struct pc_comm *comm, int *nodes, int *edges);
int pc_graph_get(const struct pc_comm *comm, int node_room, int edge_room, int *ends, int *edges);
int pc_graph_neighbors_count(const struct pc_comm *comm, int rank, int *count);
int pc_graph_neighbors(const struct pc_comm *comm, int rank, int room, int *neighbors);
