#include "collective/scratch.h"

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
    const struct pc_type *type = data->type;
    int64_t last;
    if (__builtin_mul_overflow(pc_max(data->count - 1, 0), type->extent, &last) ||
        last > INT64_MAX / 2 || last < -(INT64_MAX / 2))
        return false;
    /* A user's operation may copy whole C structs, with the padding at their end. */
    int64_t padding = _Alignof(max_align_t);
    int64_t lowest = type->true_lb + pc_min(last, 0);
    int64_t end = type->true_lb + type->true_extent + pc_max(last, 0) + padding;
    if (type->extent > type->true_extent && type->extent - type->true_extent <= 4096) {
        lowest -= type->extent - type->true_extent;
        end += type->extent - type->true_extent;
    }
    struct pc_scratch *piece = take_piece(end - lowest + PC_CACHE_LINE);
    if (!piece)
        return false;
    piece->next = *chain;
    *chain = piece;
    void *base = pc_offset(piece + 1, -lowest);
    data->base = pc_offset(base, (int64_t)(-(uintptr_t)base % PC_CACHE_LINE));
    return true;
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
