/* The directory in which the ranks of a networked job find each other's addresses.
 *
 * It lies in the segment if all ranks have that, and otherwise with the process manager, from which
 * a card is fetched when it is asked for. Any thread may call these, without the lane.
 */
#pragma once

#include "base/compiler.h"

enum { PC_CARD_MOST = 250 };

struct pc_card {
    uint16_t size;
    char bytes[PC_CARD_MOST];
};

enum pc_lookup { PC_LOOKUP_FOUND, PC_LOOKUP_NOT_YET, PC_LOOKUP_FAILED /* with pc_failure() */ };

/* Once. Where the job has several hosts, this may wait until every rank has called it.
 * Returns false with pc_failure() set. */
bool pc_directory_publish(const struct pc_card *card);

/* It may wait for the launcher, up to a minute, but never for a rank. */
enum pc_lookup pc_directory_find(int rank, struct pc_card *card);

/* A process that has left its job tells the manager so, and may then find no card until it has
 * joined again. Returns false with pc_failure() set. */
bool pc_directory_set_closed(bool closed);

/* A random number that only this job's ranks and its launcher know. */
uint64_t pc_job_secret(void);
