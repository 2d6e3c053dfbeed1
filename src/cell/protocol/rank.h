/* The state of one rank, host or cell.
 *
 * Every file in this folder is compiled twice: as C into the library, for hosts and CPU cells, and
 * as CUDA C++ into the user's kernel. So it uses no heap and no libc, and reaches the machine only
 * through cell/platform.h. One thread at a time runs a rank.
 *
 * A cell's pc_moc_rank is all that the library keeps in its local store. What grows with the world
 * or with the traffic is in its annex, in main memory.
 */
#pragma once

#include "cell/world.h"
#include "message/arena.h"

enum {
    PC_MOC_STORE_SHARE = 8 << 10, /* the most that the library takes of a local store */
    PC_MOC_REQUESTS = 1024,       /* that a user may have pending */
    PC_MOC_OWN_REQUESTS = 2,      /* for a blocking call */
    PC_MOC_ALL_REQUESTS = PC_MOC_REQUESTS + PC_MOC_OWN_REQUESTS,
    PC_MOC_NEAR_REQUESTS = 32,
    PC_MOC_NEAR_PEERS = 320,
    PC_MOC_LINKS = 16,
    PC_MOC_BINS = 64,
    PC_MOC_SCRATCH = 32 << 10,
    PC_MOC_PACKET_COST = 128, /* in credit */
};

enum pc_moc_stage {
    PC_MOC_FREE,
    PC_MOC_UNSENT,    /* a send in the outgoing list, of which nothing has left */
    PC_MOC_STREAMING, /* a send in that list, with data that has been pulled */
    PC_MOC_PULLING,   /* a receive in that list */
    PC_MOC_POSTED,    /* a receive in the posted list */
    PC_MOC_WAITING,   /* in no list, until the peer's next packet */
    PC_MOC_COMPLETE,
};

enum pc_moc_mode { PC_MOC_STANDARD, PC_MOC_SYNCHRONOUS, PC_MOC_BUFFERED, PC_MOC_RECEIVE };

struct pc_moc_request {
    struct pc_list node;
    void *buffer;          /* a buffered send's is in the arena, which may move it */
    int64_t size;          /* of the buffer; from the match on, of what is transferred */
    int64_t done, granted; /* bytes of a stream */
    int64_t offered;       /* the size of a receive's message */
    int peer, tag, mid;
    uint16_t index, partner, generation;
    uint8_t stage, mode;
    bool far;    /* its packets may come from the other side */
    bool listed; /* only while MOC_Waitall looks for repeats */
};

/* A message that came before its receive. */
struct pc_moc_arrival {
    struct pc_moc_packet packet;
    struct pc_list in_order, in_bin;
    void *payload; /* in the rank's `held` arena, or NULL if the packet has it all */
    int mid;
};

struct pc_moc_peer {
    int spent; /* credit used on it */
    int owed;  /* its credit that is free again, which it has not been told */
};

/* What a writer last knew of an inbox. Both positions may be out of date. */
struct pc_moc_link {
    struct pc_moc_inbox *inbox;
    uint64_t *word; /* in which the inbox's space is reserved */
    uint64_t reserved, consumed;
    int place;
};

struct pc_moc_reader {
    struct pc_moc_inbox *inbox;
    uint64_t position, published;
};

struct pc_moc_rank {
    struct pc_moc_world world;
    int rank, place;
    bool running; /* false in a host without cells */
    bool returns_errors, finished, resting, in_body, in_debt;
    unsigned polls;   /* since it last looked at the other side */
    int far_requests; /* pending ones */
    unsigned sent, received, arrived;

    /* The call in progress, what it waits for, and why it failed. */
    const char *call, *failure;
    int awaited_peer, awaited_tag;
    int64_t failure_values[3];

    struct pc_moc_reader near, far; /* the inboxes that its own side and the other side write */
    struct pc_moc_link links[PC_MOC_LINKS];
    struct pc_moc_peer *peers;

    struct pc_list posted, outgoing, free_requests;
    int requests_made, requests_taken;
    struct pc_moc_request *more_requests;

    struct pc_list arrivals, bins[PC_MOC_BINS], free_arrivals; /* a bin is chosen by source */
    struct pc_moc_arrival *fresh_arrivals;
    int offers_held;
    struct pc_arena held;

    struct pc_arena attached;
    void *attached_space;
    int attached_size, buffered_sends;
    bool has_buffer;

    char *scratch; /* two pieces of PC_MOC_SCRATCH bytes */
    MOC_Cell cell;
    struct pc_moc_request near_requests[PC_MOC_NEAR_REQUESTS];
    struct pc_moc_peer near_peers[PC_MOC_NEAR_PEERS];
};

static inline bool pc_moc_is_own_cell(const struct pc_moc_world *world, int rank)
{
    return (unsigned)rank - (unsigned)world->first_cell < (unsigned)world->cells;
}

/* Packets for other processes go to the host. */
static inline int pc_moc_place_of(const struct pc_moc_world *world, int rank)
{
    return pc_moc_is_own_cell(world, rank) ? rank - world->first_cell + 1 : 0;
}

/* How many long or synchronous messages can wait at one rank for their receives. */
static inline int pc_moc_offers_most(const struct pc_moc_world *world)
{
    return 2 * PC_MOC_REQUESTS + 2 * world->size;
}

size_t pc_moc_annex_size(const struct pc_moc_world *world);

/* The rank and its annex are all zeros before. */
void pc_moc_rank_start(struct pc_moc_rank *me, const struct pc_moc_world *world, int place,
                       char *annex);

/* Fails if requests are pending. Otherwise waits for the buffered sends. */
int pc_moc_rank_finish(struct pc_moc_rank *me);

/* What a cell does after its program has returned, until the host stops it. */
void pc_moc_linger(struct pc_moc_rank *me);

/* For a rank in a wait in which nothing moves: 0 unless only a packet can change that. */
uint64_t pc_moc_tally(const struct pc_moc_rank *me);

/* Puts a cell's tally on its post. The next packet takes it down. */
void pc_moc_rest(struct pc_moc_rank *me);

/* Notes why the call fails, and returns `error`. Each % in the text stands for the next value. */
int pc_moc_fail(struct pc_moc_rank *me, int error, const char *text, int64_t a, int64_t b,
                int64_t c);

/* Ends the job over a packet that does not fit what this rank has asked for or allowed. */
void pc_moc_refuse(struct pc_moc_rank *me, const struct pc_moc_packet *packet);

/* Prints the failure and ends the job. Does not return. */
void pc_moc_die(struct pc_moc_rank *me, int status);
