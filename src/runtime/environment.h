/* What a program can learn about the library, its job and its host. */
#pragma once

#include "object/info.h"

/* Notes the facts that may change before anyone asks for them. */
void pc_environment_start(void);

/* MPI_INFO_ENV is filled only on demand, to keep MPI_Init short. Safe to call again. */
void pc_info_env_fill(void);

int pc_info_create_env(int argc, char *argv[], struct pc_info **info);

/* "MPI_THREAD_SINGLE" and so on. */
const char *pc_thread_level_name(int level);

/* The level that a session's info asks for; MPI_THREAD_MULTIPLE if it asks for none. */
int pc_thread_level_hint(const struct pc_info *info, int *level);

/* Sets mpi_memory_alloc_kinds to the default kinds, and the supported ones that are asked for. */
void pc_put_memory_kinds(struct pc_info *hints, const struct pc_info *asked);

int pc_get_version(int *version, int *subversion);
int pc_get_library_version(char *text, int *length);
int pc_get_processor_name(char *name, int *length);
int pc_abi_get_info(struct pc_info **info);

/* How many processes the job could usefully have. */
int pc_universe_size(void);

double pc_wtime(void);
double pc_wtick(void);
