/* A declaration says which call sends a message, from where, and which elements it holds.
 *
 * It goes to a receiver once, ahead of the first message that it fits, and each such message names
 * it in its stamp. So messages grow by nothing. A stamp of 0 names no declaration.
 */
#pragma once

#include "check/finding.h"
#include "type/data.h"
#include "type/fingerprint.h"

enum { PC_UNIT_TEXT = 120 };

struct pc_declaration {
    /* The message is some number of units, of this size and fingerprint. */
    int64_t unit_size; /* 0 if the type is empty */
    uint64_t hash, power;
    uint8_t has_packed, has_bytes, ready; /* not bools, since they come off the wire */
    char unit_text[PC_UNIT_TEXT], call[PC_STATED_NAME];
    uint64_t address;
    char module[];
};

void pc_declarations_start(void);

/* Waits until every remote process has seen all declared messages from this one. A barrier does not
 * show that, since its own messages take other ways through the network. */
void pc_await_remote_receipts(void);

/* The stamp for a message to a rank of the target group. Its lowest bit is free. */
uint32_t pc_declare(const struct pc_user_call *call, const struct pc_comm *comm, int rank,
                    const struct pc_type *type, bool ready);

/* What a rank of the target group declared, or NULL. */
const struct pc_declaration *pc_declared(const struct pc_comm *comm, int rank, uint32_t stamp);

/* "rank 0 (MPI_Send at heat.c:12)". The declaration may be NULL. */
struct pc_phrase pc_sender_phrase(const struct pc_comm *comm, int rank,
                                  const struct pc_declaration *declaration);

/* Ends the job unless the `bytes` that a rank declared so are a prefix of the data's signature. */
void pc_check_signature(const struct pc_user_call *call, const struct pc_comm *comm, int rank,
                        uint32_t stamp, int64_t bytes, const struct pc_data *data);
