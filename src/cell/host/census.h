/* Finds the moment after which no rank can do anything: the end of a world, or a deadlock.
 *
 * A host takes part in a count when it and all its cells rest, and adds the packets that they have
 * sent and received. A resting rank is roused only by a packet. So if two counts in a row find the
 * same totals, and those balance, all ranks rested at once with nothing under way.
 */
#pragma once

#include "cell/protocol/rank.h"
#include "context/comm.h"

enum pc_moc_verdict { PC_MOC_UNDECIDED, PC_MOC_ENDED, PC_MOC_DEADLOCKED };

void pc_moc_census_start(struct pc_comm *comm);

/* Unless a count is `due`, the host joins one only if all its ranks have finished. Returns true if
 * anything moved. */
bool pc_moc_census_advance(const struct pc_moc_rank *host, bool host_rests, bool due);

/* The same on every host. */
enum pc_moc_verdict pc_moc_verdict(void);

/* Prints what this process's ranks wait for. */
void pc_moc_report_deadlock(const struct pc_moc_rank *host);
