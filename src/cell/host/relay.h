/* Carries packets between processes, as messages on a private communicator.
 *
 * It lets in only packets whose lengths, ranks and indices are possible, and which hold no address.
 * It never turns one away for lack of room, so a cell that computes holds up no other. The
 * protocol's credit and windows bound what it can be left holding.
 */
#pragma once

#include "cell/protocol/rank.h"
#include "context/comm.h"

/* `cells` has each host's number of them. */
void pc_moc_relay_start(struct pc_comm *comm, const int *cells);
void pc_moc_relay_stop(void);

/* Passes on what other hosts have sent. Returns true if anything moved. */
bool pc_moc_relay_advance(struct pc_moc_rank *host);
