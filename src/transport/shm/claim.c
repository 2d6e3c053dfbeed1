#include "transport/shm/claim.h"

#include "base/prefetch.h"
#include "job/job.h"
#include "transport/shm/pool.h"

/* Below the ticket: this, until the transfer is accepted, and then the next piece. */
#define OFFERED UINT32_MAX

static uint16_t closed[PC_CLAIMS];
static uint32_t closed_count, ever_opened, last_ticket;

static uint64_t word_of(struct pc_claim claim, uint32_t state)
{
    return (uint64_t)claim.ticket << 32 | state;
}

static _Atomic uint64_t *place_of(int sender, struct pc_claim claim)
{
    return &pc_pool_of(sender)->claims[claim.index];
}

struct pc_claim pc_claim_open(void)
{
    if (!closed_count && ever_opened == PC_CLAIMS)
        return (struct pc_claim){0};
    last_ticket = last_ticket % UINT32_MAX + 1;
    struct pc_claim claim = {closed_count ? closed[--closed_count] : ever_opened++, last_ticket};
    /* The packet that carries the claim publishes it. */
    atomic_store_explicit(&pc_own_pool()->claims[claim.index], word_of(claim, OFFERED),
                          memory_order_relaxed);
    return claim;
}

bool pc_claim_withdraw(struct pc_claim claim)
{
    uint64_t offered = word_of(claim, OFFERED);
    return claim.ticket &&
           atomic_compare_exchange_strong(place_of(pc_self.rank, claim), &offered, 0);
}

void pc_claim_close(struct pc_claim claim)
{
    if (!claim.ticket)
        return;
    closed[closed_count++] = (uint16_t)claim.index;
    /* The receiver has the word's line, and the next offer would wait behind a store to it. */
    pc_prepare_to_write(&pc_own_pool()->claims[claim.index]);
}

bool pc_claim_stands(int sender, struct pc_claim claim)
{
    return !claim.ticket || atomic_load(place_of(sender, claim)) == word_of(claim, OFFERED);
}

bool pc_claim_accept(int sender, struct pc_claim claim)
{
    uint64_t offered = word_of(claim, OFFERED);
    return !claim.ticket ||
           atomic_compare_exchange_strong(place_of(sender, claim), &offered, word_of(claim, 0));
}

uint32_t pc_claim_take(int sender, struct pc_claim claim, uint32_t pieces, bool all)
{
    _Atomic uint64_t *place = place_of(sender, claim);
    uint64_t word = atomic_load(place);
    while (word >> 32 == claim.ticket && (uint32_t)word < pieces)
        if (atomic_compare_exchange_weak(place, &word, all ? word_of(claim, pieces) : word + 1))
            return (uint32_t)word;
    return pieces;
}
