/* Cartesian topologies. Ranks run through the grid in row-major order. */
#pragma once

#include "context/comm.h"

int pc_cart_create(struct pc_comm *comm, int dimensions, const int *extents, const int *periods,
                   struct pc_comm **result);
int pc_cart_map(const struct pc_comm *comm, int dimensions, const int *extents, const int *periods,
                int *rank);
int pc_cart_sub(struct pc_comm *comm, const int *kept, struct pc_comm **result);

int pc_cartdim_get(const struct pc_comm *comm, int *dimensions);
int pc_cart_get(const struct pc_comm *comm, int room, int *extents, int *periods, int *coordinates);
int pc_cart_coords(const struct pc_comm *comm, int rank, int room, int *coordinates);
int pc_cart_rank(const struct pc_comm *comm, const int *coordinates, int *rank);
int pc_cart_shift(const struct pc_comm *comm, int dimension, int distance, int *source,
                  int *destination);
