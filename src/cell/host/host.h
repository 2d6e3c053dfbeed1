/* The host: a rank of its own, and the one that starts, relays for and ends its cells.
 *
 * Its state is under the lane's lock. A progress hook advances it in every wait of MOC or MPI, and
 * a thread of the library's runs that hook while the program does neither.
 */
#pragma once

#include "cell/protocol/rank.h"

/* Takes the lane. Ends the job unless the call comes between MOC_Init and MOC_Finalize. */
struct pc_moc_rank *pc_moc_host_enter(const char *call);
void pc_moc_host_leave(void);

/* Waits until something has moved at the host's own rank. Ends the job in a deadlock. */
void pc_moc_host_await(void);

/* Prints the text, stops the cells and ends the job. */
_Noreturn void pc_moc_host_die(int status, const char *text);

/* For a packet in the host's inbox whose destination is in another process. */
void pc_moc_forward(const struct pc_moc_packet *packet, const char *payload);
