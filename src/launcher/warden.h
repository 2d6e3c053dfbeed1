/* The supervisor's dealings with a process manager, whose ranks on this host it has adopted.
 *
 * Hydra kills a job the moment that a rank's channel closes, and does not say which rank that was;
 * Slurm by default lets the others wait for ever. So the supervisor holds a copy of each channel,
 * says what happened, and only then has the manager end the job.
 */
#pragma once

#include "launcher/launch.h"

/* Takes over the descriptor of a rank's PMI channel. */
void warden_hold_channel(struct rank *rank, int channel);

/* The rank's process has ended, or has become another program. */
void warden_release_channel(struct rank *rank);

/* Once the reports are written. The manager may kill this process too. */
void warden_end_job(int status);
