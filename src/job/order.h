/* A program to start, and the form in which a spawning rank sends a list of them to mpiexec. */
#pragma once

#include "job/words.h"

enum { PC_MOST_RANKS = 1 << 20 };

/* The standard's choices for a job, as its ranks find them. */
#define PC_ERRHANDLER_VARIABLE "PARCELL_JOB_ERRHANDLER"
#define PC_MEMORY_KINDS_VARIABLE "PARCELL_JOB_MEMORY_KINDS"

/* In a job of several programs: the ranks of this one. */
#define PC_MAXPROCS_VARIABLE "PARCELL_JOB_MAXPROCS"

/* For the mpiexec that adopts a process manager's ranks: its --timeout. */
#define PC_TIMEOUT_VARIABLE "PARCELL_JOB_TIMEOUT"

/* Set where mpiexec has handed the job to another launcher. */
#define PC_APPNUM_VARIABLE "PARCELL_JOB_APPNUM"

/* It owns all its strings. */
struct pc_program {
    int ranks;
    struct pc_words arguments;   /* the command comes first */
    struct pc_words environment; /* "NAME=value" */
    char *origin;                /* what relative names start from; NULL for mpiexec's folder */
    char *folder;                /* to run in, or NULL */
    char *path;                  /* to search before PATH, or NULL */
};

/* All zeros is an empty order. */
struct pc_order {
    struct pc_program *programs;
    int count;
    int size; /* the sum of their ranks */
};

/* Gives the program this process's environment, less what ties that to a job. */
void pc_program_inherit(struct pc_program *program);

/* Sets a variable from "NAME=value". */
void pc_program_assign(struct pc_program *program, const char *assignment);

/* NULL if it is not set. */
const char *pc_program_variable(const struct pc_program *program, const char *name);

/* False, with pc_failure() set, unless this names a predefined error handler. */
bool pc_check_errhandler_name(const char *name);

/* The new program is all zeros, and moves when another is added. */
struct pc_program *pc_order_add(struct pc_order *order);

/* Gives a program its ranks. False, with pc_failure() set, if the job gets too large. */
bool pc_order_set_ranks(struct pc_order *order, struct pc_program *program, int ranks);

void pc_order_free(struct pc_order *order);

/* As strings, each with its NUL. Free the result. */
char *pc_order_encode(const struct pc_order *order, size_t *size);

/* A NUL must follow the bytes. False if they are no order. Free the order in any case. */
bool pc_order_decode(struct pc_order *order, const char *bytes, size_t size);
