/* A claim word lets the two ends of one long transfer decide things without a round trip.
 *
 * First, whether the receiver accepts the transfer or the sender withdraws it. Then, which end
 * copies each piece. The word is in the sender's pool, and carries a ticket, so a receiver that
 * comes after the sender has closed it changes nothing.
 */
#pragma once

#include "base/compiler.h"

struct pc_claim {
    uint32_t index;
    uint32_t ticket; /* 0 if no word was free: the transfer cannot be withdrawn or shared */
};

/* The sender's. */
struct pc_claim pc_claim_open(void);
bool pc_claim_withdraw(struct pc_claim claim);
void pc_claim_close(struct pc_claim claim);

/* The receiver's. Both are false once the sender has withdrawn. */
bool pc_claim_stands(int sender, struct pc_claim claim);
bool pc_claim_accept(int sender, struct pc_claim claim);

/* Takes the next piece of `pieces`, or with `all` every one that is left. Returns the first
 * that it took, or `pieces` if there is none. */
uint32_t pc_claim_take(int sender, struct pc_claim claim, uint32_t pieces, bool all);
