/* Memos: what a file's ranks send to other sites.
 *
 * They travel aside, so any thread may send one, and they are received whatever the rank is doing.
 * A receiver checks a memo before it acts, and never waits. Two memos keep their order only if one
 * process sent both to one other.
 */
#pragma once

#include "file/crew.h"

struct pc_file;

enum pc_memo_kind {
    PC_MEMO_ORDER,   /* service.h */
    PC_MEMO_RECEIPT, /* requester.h */
    PC_MEMO_ARRIVAL, /* party.h */
    PC_MEMO_CALL_OFF,
    PC_MEMO_VERDICT,
    PC_MEMO_ADVANCE, /* referee.h */
    PC_MEMO_POINTER,
    PC_MEMO_LOCK,
    PC_MEMO_GRANT,
    PC_MEMO_UNLOCK,
    PC_MEMO_KINDS
};

/* Every memo starts with this. */
struct pc_memo {
    uint64_t file_id; /* the receiver's */
    int32_t kind;
    int32_t sender; /* a rank */
    int64_t value;  /* as the kind has it */
};

/* Gets a memo from a rank of another site, no shorter than its kind's struct. Returns NULL, or what
 * is wrong with it. */
typedef const char *pc_memo_receiver(struct pc_file *file, const struct pc_memo *memo,
                                     size_t length);

/* Fills in the id and the sender, and sends a copy. */
void pc_memo_send(const struct pc_crew *crew, int rank, struct pc_memo *memo, size_t length);

/* For a kind that needs only the value. */
void pc_memo_tell(const struct pc_crew *crew, int rank, enum pc_memo_kind kind, int64_t value);

/* An id that no other file of this process has had. */
uint64_t pc_memos_new_id(void);

/* A file gets its memos between these two calls; later ones are dropped. Both do nothing for a file
 * with one site, and the second may come without the first. */
void pc_memos_start(struct pc_file *file);
void pc_memos_stop(struct pc_file *file);

/* The handler for all that arrives aside. */
const char *pc_memos_receive(int process, const void *bytes, size_t length);
