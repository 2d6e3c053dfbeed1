/* The hints of a communicator. They are kept and reported, and change nothing that it does. */
#pragma once

#include "context/comm.h"
#include "object/info.h"

#define PC_MEMORY_KINDS_KEY "mpi_memory_alloc_kinds"
#define PC_DEFAULT_MEMORY_KINDS "mpi,system"

/* Takes the keys that it knows, where their values are valid, and ignores the rest. */
int pc_comm_set_info(struct pc_comm *comm, const struct pc_info *info);
int pc_comm_get_info(const struct pc_comm *comm, struct pc_info **info);

/* The value of mpi_memory_alloc_kinds: its session's, or in the world model MPI_COMM_WORLD's. */
const char *pc_comm_memory_kinds(const struct pc_comm *comm);

/* True if those cover every kind in a value of mpi_assert_memory_alloc_kinds. */
bool pc_comm_has_memory_kinds(const struct pc_comm *comm, const char *kinds);
