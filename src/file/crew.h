/* A file's ranks: where each one runs, and which of them are concentrators.
 *
 * A site is the ranks that share a commons: those of one host, or each rank alone under
 * PARCELL_TRANSPORT=net. Sites and hosts are numbered within the file, in the order of their lowest
 * ranks, which lead them. All ranks work out the same crew, and it is fixed once the file is open.
 */
#pragma once

#include "context/group.h"

struct pc_crew_member {
    int process, host, site;
    uint64_t file_id; /* by which memos name the file to it */
};

struct pc_crew {
    int rank, size;
    struct pc_crew_member *members;
    int hosts, sites;
    int *leaders;   /* by site */
    int *neighbors; /* the ranks of this site */
    int neighbor_count, place;
    bool leads_host;

    int *concentrators;
    int concentrator_count;
    int most_per_host; /* of those */
    int concentrator;  /* this rank's place among them, or -1 */
    int *owners;       /* by subfile: its concentrator's rank */
};

/* Returns an MPI error class. Must be cleared either way. */
int pc_crew_init(struct pc_crew *crew, const struct pc_group *group);
void pc_crew_clear(struct pc_crew *crew);

/* The most concentrators that a host is to have. `asked` is 0 if the user has left that open. */
int pc_crew_per_host(const struct pc_crew *crew, int asked, int subfiles);

/* Makes up to `per_host` of each host's lowest ranks concentrators. They take that host's subfiles
 * in turn. `hosts` has a host for each subfile; a plain file has none. */
void pc_crew_appoint(struct pc_crew *crew, int per_host, const int *hosts, int subfiles);

static inline const struct pc_crew_member *pc_crew_self(const struct pc_crew *crew)
{
    return &crew->members[crew->rank];
}

static inline bool pc_crew_is_neighbor(const struct pc_crew *crew, int rank)
{
    return crew->members[rank].site == pc_crew_self(crew)->site;
}

/* The shared pointer, the lock of atomic mode and the outcome of meetings are kept at site 0. */
static inline bool pc_crew_is_central(const struct pc_crew *crew)
{
    return pc_crew_self(crew)->site == 0;
}
