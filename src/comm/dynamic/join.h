/* An intercommunicator between the two ends of a user's socket. */
#pragma once

#include "context/comm.h"

/* The result is NULL where the other end is another host's, or another user's. */
int pc_comm_join(int socket, struct pc_comm **result);
