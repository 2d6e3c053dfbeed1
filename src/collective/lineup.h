/* A user's blocks, one for each rank, made to follow each other so that several make one message.
 *
 * Where the ranks are spread over hosts, they follow each other by place, and else by rank. If the
 * user's buffer has them so already, it is the lineup, and nothing is copied.
 */
#pragma once

#include "collective/schedule.h"

struct pc_lineup {
    struct pc_blocks blocks; /* by place */
    struct pc_blocks user;   /* by rank */
    bool staged;
};

/* Staged blocks are packed, unless they are to be reduced. Those must follow each other by rank. */
struct pc_lineup pc_add_lineup(struct pc_schedule *schedule, const struct pc_blocks *user,
                               bool packs);

/* Copy all blocks from the user's buffer, or to it. */
void pc_add_lineup_fill(struct pc_schedule *schedule, const struct pc_lineup *lineup);
void pc_add_lineup_drain(struct pc_schedule *schedule, const struct pc_lineup *lineup);

/* Copies this rank's block in: `send`, or without that the one in the user's buffer. */
void pc_add_lineup_entry(struct pc_schedule *schedule, const struct pc_lineup *lineup,
                         const struct pc_data *send);

/* Two views of blocks that follow each other by place: one block for each host, */
static inline struct pc_blocks pc_blocks_by_host(struct pc_blocks blocks,
                                                 const struct pc_hosts *hosts)
{
    blocks.bundles = hosts->starts;
    return blocks;
}

/* and those of this host, by lane. */
static inline struct pc_blocks pc_blocks_by_lane(struct pc_blocks blocks,
                                                 const struct pc_hosts *hosts)
{
    blocks.skipped = hosts->starts[hosts->own];
    return blocks;
}
