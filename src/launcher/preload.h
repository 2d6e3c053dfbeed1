/* Gives Parcell to programs that were built for another MPI, through their environment.
 *
 * mpiexec cannot tell what a script or a plug-in will load, so it never guesses. It names
 * audit/swap.c in LD_AUDIT, and the dynamic loader asks that about each library that is wanted.
 * A program that finds Parcell by itself is left alone.
 */
#pragma once

#include "job/order.h"

/* "auto", "on" or "off". */
#define PRELOAD_VARIABLE "PARCELL_SWAP"

/* Doing so again, as for the children of a rank, changes nothing. */
void preload_order(struct pc_order *order);
