#include "message/protocol.h"

#include "transport/shm/single_copy.h"

/* A system call costs about as much as copying a few pages, so pieces are few and large. */
enum { PAGE = 4096, LARGEST_PIECE = 1 << 20 };

/* The same at both ends. */
static int64_t piece_bytes(const struct pc_share *share)
{
    /* An end that needs no kernel is the faster, and should get more than half. */
    bool is_uneven =
        pc_address_is_shared(share->here_address) != pc_address_is_shared(share->there);
    int64_t parts = share->alone ? 1 : is_uneven ? 4 : 2;
    return pc_min(pc_round_up((share->bytes + parts - 1) / parts, PAGE), LARGEST_PIECE);
}

int64_t pc_share_copy(const struct pc_share *share, struct pc_range refused[2])
{
    int64_t piece = piece_bytes(share), copied = 0;
    uint32_t pieces = (uint32_t)((share->bytes + piece - 1) / piece), taken;
    refused[0] = refused[1] = (struct pc_range){0};
    while ((taken = pc_claim_take(share->sender, share->claim, pieces, false)) < pieces) {
        int64_t start = taken * piece, bytes = pc_min(piece, share->bytes - start);
        if (!pc_single_copy(share->other, share->writes, pc_offset(share->here, start),
                            share->there + (uint64_t)start, (size_t)bytes)) {
            int64_t rest = pc_claim_take(share->sender, share->claim, pieces, true) * piece;
            refused[0] = (struct pc_range){start, bytes};
            refused[1] = (struct pc_range){rest, pc_max(share->bytes - rest, 0)};
            break;
        }
        copied += bytes;
    }
    return copied;
}
