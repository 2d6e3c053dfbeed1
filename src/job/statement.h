/* A statement: what one rank says it is waiting for. It lies in the job's segment.
 *
 * A rank makes one when it has slept for a while, and when the launcher asks. Ranks in it are
 * those of the job. It is written by the rank alone, and complete once the seat says so.
 * New fields go at the end, where a program with an older, static library leaves zeros.
 */
#pragma once

#include "job/segment.h"

enum {
    PC_STATED_NAME = 64,
    PC_STATED_PATH = 1024,
    PC_STATED_CALLS = 4,     /* one for each thread that waits */
    PC_STATED_MESSAGES = 32, /* of each kind */
    PC_STATED_REMARKS = 6,
    PC_STATED_REMARK = 128,
    PC_STATED_RANKS = 65536, /* higher ones are left out of sets */
};

enum { PC_STATED_ANY = -1, PC_STATED_OUTSIDER = -2 };

/* A place in the user's program. */
struct pc_site {
    char module[PC_STATED_PATH]; /* empty if unknown */
    uint64_t address;            /* as the module was linked */
};

struct pc_stated_call {
    char name[PC_STATED_NAME];
    char subject[PC_STATED_NAME]; /* its communicator, window or file, or empty */
    struct pc_site site;
};

struct pc_stated_message {
    int32_t peer, tag;    /* either may be PC_STATED_ANY */
    int32_t peer_in_comm; /* as the program knows it */
    uint32_t context;     /* the stating rank's */
    bool awaited;         /* a call is waiting for this very one */
    bool unbuffered;      /* a send that waits only because the program is being checked */
    char comm[PC_STATED_NAME];
};

enum pc_stated_kind { PC_STATED_RECEIVE, PC_STATED_SEND, PC_STATED_UNRECEIVED, PC_STATED_KINDS };

struct pc_statement {
    int32_t call_count;
    struct pc_stated_call calls[PC_STATED_CALLS];
    int32_t counts[PC_STATED_KINDS];
    struct pc_stated_message messages[PC_STATED_KINDS][PC_STATED_MESSAGES];

    /* If the first call is collective: a bit for each rank that must make it too. */
    uint8_t partners[PC_STATED_RANKS / 8];

    /* Further lines for the report, up to the first that is empty. */
    char remarks[PC_STATED_REMARKS][PC_STATED_REMARK];
};

/* Whether the rank sleeps, and only another rank of the job could wake it. The value then changes
 * with each sleep; otherwise it is 0. */
static inline uint32_t pc_seat_stuck_at(struct pc_seat *seat)
{
    uint32_t stuck_at = atomic_load(&seat->stuck_at);
    return stuck_at == atomic_load(&seat->bell.word) ? stuck_at : 0;
}

/* Asks for a statement. A rank in the library answers by clearing `asked`. */
static inline void pc_seat_ask(struct pc_seat *seat)
{
    atomic_store(&seat->asked, true);
    atomic_fetch_or(&seat->doorbell, PC_DOORBELL_ASKED);
    pc_bell_wake(&seat->bell);
}

/* Whether a copy, perhaps taken while the rank wrote, is safe to read. */
bool pc_statement_is_sound(const struct pc_statement *statement);
