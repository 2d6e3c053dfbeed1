#include "collective/scratch.h"

#include "base/error.h"

#include <stdlib.h>

enum { KEPT_PIECES = 8, KEPT_BYTES = 16 << 20 };

struct pc_scratch {
    struct pc_scratch *next;
    int64_t bytes;
};

static struct pc_scratch *kept; /* the latest first */

/* A piece that is far too large is left for a later request. */
static struct pc_scratch *take_piece(int64_t bytes)
{
    for (struct pc_scratch **link = &kept; *link; link = &(*link)->next) {
        struct pc_scratch *piece = *link;
        if (piece->bytes >= bytes && piece->bytes / 4 <= bytes) {
            *link = piece->next;
            return piece;
        }
    }
    struct pc_scratch *piece = malloc(sizeof *piece + (size_t)bytes);
    if (piece)
        piece->bytes = bytes;
    return piece;
}

bool pc_scratch_take(struct pc_scratch **chain, struct pc_data *data)
{
    struct pc_room room;
    if (pc_type_room(data->type, data->count, &room))
        return false;
    struct pc_scratch *piece = take_piece(room.bytes + PC_CACHE_LINE);
    if (!piece)
        return false;
    piece->next = *chain;
    *chain = piece;
    int64_t to_next_line = (int64_t)(-(uintptr_t)(piece + 1) % PC_CACHE_LINE);
    data->base = pc_offset(piece + 1, to_next_line + room.base);
    return true;
}

int pc_scratch_ran_out(void)
{
    return pc_fail(PC_ERR_NO_MEM, "there is no memory for this call's temporary buffers.");
}

static void trim(void)
{
    int64_t pieces = 0, bytes = 0;
    for (struct pc_scratch **link = &kept; *link;) {
        struct pc_scratch *piece = *link;
        if (pieces < KEPT_PIECES && bytes + piece->bytes <= KEPT_BYTES) {
            pieces++;
            bytes += piece->bytes;
            link = &piece->next;
        } else {
            *link = piece->next;
            free(piece);
        }
    }
}

void pc_scratch_give_back(struct pc_scratch *chain)
{
    if (!chain)
        return;
    struct pc_scratch *last = chain;
    while (last->next)
        last = last->next;
    last->next = kept;
    kept = chain;
    trim();
}
