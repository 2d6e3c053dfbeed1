/* Telling the user what the checker has found, and where in their program. */
#pragma once

#include "base/lane.h"
#include "context/comm.h"
#include "job/statement.h"

/* The call that holds the lane, as the user's own code made it. */
struct pc_user_call pc_current_call(void);

struct pc_phrase {
    char text[200];
};

/* "MPI_Isend at heat.c:12", or with a module and an offset where the line is not known. */
struct pc_phrase pc_call_phrase(const struct pc_user_call *call);
struct pc_phrase pc_site_phrase(const char *call, const struct pc_site *site);

/* "rank 3", and the communicator unless that is the world. */
struct pc_phrase pc_peer_phrase(const struct pc_comm *comm, int rank);

/* Reports a mistake in a call, and ends the job with the error class as its status. */
PC_COLD PC_PRINTF(3, 4) _Noreturn void pc_mistake(const struct pc_user_call *call, int error,
                                                  const char *format, ...);

/* True the first time only, for each place in the program. */
bool pc_first_warning_at(const struct pc_user_call *call);
