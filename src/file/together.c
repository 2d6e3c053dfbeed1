/* A collective access. Where the ranks' small pieces interleave, all go through the file together,
 * one aligned window at a time: each copies its pieces into or out of shared staging memory, and
 * the concentrators move the window in large transfers. Only marked bytes are written.
 *
 * A step separates filling a window from emptying it. With two windows, one step a round is
 * enough; a coverage takes one round more, to be cleared.
 */
#include "file/coverage.h"
#include "file/file.h"
#include "file/party.h"

enum {
    LARGE_PIECE = 128 << 10, /* gains nothing from being gathered */
    SLICE_UNIT = 64 << 10,   /* no concentrator is given less of a plain file */

    /* Gathering pays while the data is at least this fraction of the range that holds it. */
    SPARSEST_READ = 4,
    SPARSEST_WRITE = 256,

    /* Up to this many ranks, each reading all of a plain file's range beats sharing it. */
    MOST_READERS_ALONE = 2,
};

static struct pc_stake stake_of(const struct pc_access *access)
{
    const struct pc_view *view = &access->file->view;
    if (access->bytes == 0 || access->file->is_atomic ||
        !pc_view_rises(view, access->position, access->bytes) ||
        pc_view_typical_run(view, access->position, access->bytes) >= LARGE_PIECE)
        return (struct pc_stake){0};
    return (struct pc_stake){pc_access_next_offset(access, 0),
                             pc_access_next_offset(access, access->bytes - 1) + 1, access->bytes};
}

static struct pc_plan make_plan(const struct pc_access *access)
{
    const struct pc_file *file = access->file;
    struct pc_plan plan = {.start = INT64_MAX};
    double bytes = 0, spans = 0;
    int ranks = 0;
    for (int rank = 0; rank < file->commons.size; rank++) {
        const struct pc_stake *stake = &pc_commons_desk(&file->commons, rank)->stake;
        if (stake->bytes == 0)
            continue;
        plan.start = pc_min(plan.start, stake->start);
        plan.end = pc_max(plan.end, stake->end);
        bytes += (double)stake->bytes;
        spans += (double)(stake->end - stake->start);
        ranks++;
    }
    double range = (double)(plan.end - plan.start);
    bool mingle = ranks > 1 && (spans > range || bytes == range);
    if (access->direction == PC_WRITING)
        plan.gathers = mingle && bytes * SPARSEST_WRITE >= range;
    else
        plan.gathers = mingle && bytes * SPARSEST_READ >= range &&
                       (!pc_storage_is_plain(&file->storage) || spans > MOST_READERS_ALONE * range);
    return plan;
}

/* One window, and the range of the file within it that the ranks may touch. */
struct round {
    struct pc_window window;
    int64_t from, to;
};

static struct round round_at(const struct pc_party *party, int64_t turn, int64_t from)
{
    struct round round = {pc_commons_shared_window(&party->access->file->commons, turn), from, 0};
    round.window.base = from - from % round.window.size;
    round.to = pc_min(round.window.base + round.window.size, party->plan.end);
    return round;
}

/* Moves this rank's share of a round: its stripes, or else a slice. */
static int concentrate(const struct pc_party *party, const struct round *round)
{
    struct pc_file *file = party->access->file;
    enum pc_direction direction = party->access->direction;
    int rank = file->commons.rank, count = file->requester.concentrators;
    int64_t from = round->from, to = round->to;
    if (rank >= count || party->error)
        return 0;
    if (pc_storage_is_plain(&file->storage)) {
        int64_t slice = pc_round_up((round->window.size + count - 1) / count, SLICE_UNIT);
        from = pc_max(from, round->window.base + rank * slice);
        to = pc_min(to, round->window.base + (rank + 1) * slice);
    }
    if (from < to)
        pc_requester_move_own(&file->requester, direction, &round->window, from, to);
    return pc_requester_finish(&file->requester, pc_direction_verb(direction));
}

static void clear_marks(const struct pc_commons *commons, const struct round *round)
{
    if (commons->rank == commons->size - 1)
        pc_coverage_clear(pc_commons_at(commons, round->window.coverage),
                          round->from - round->window.base, round->to - round->window.base);
}

/* `own` is this rank's part in the gathering, which may be empty. Between two steps one window is
 * emptied and the next filled. Half the ranks do that in the other order, so that they copy while
 * the rest hold the file system's lock on the file. */
static void gather_writes(struct pc_party *party, struct pc_access *own, int error)
{
    const struct pc_commons *commons = &own->file->commons;
    bool fills_first = commons->rank % 2;
    struct round full = {0};
    for (int64_t turn = 0, next = party->plan.start; next != INT64_MAX; turn++) {
        struct round filling = round_at(party, turn, next);
        if (!fills_first && !error)
            error = concentrate(party, &full);
        pc_access_copy(own, &filling.window,
                       pc_access_portion(own, own->done, &filling.window, INT64_MAX).bytes);
        if (fills_first && !error)
            error = concentrate(party, &full);
        next = pc_party_step(party, pc_access_next_offset(own, own->done), error);
        clear_marks(commons, &full);
        full = filling;
    }
    pc_party_step(party, INT64_MAX, error ? error : concentrate(party, &full));
    clear_marks(commons, &full);
}

static void gather_reads(struct pc_party *party, struct pc_access *own, int error)
{
    error = error ? error : pc_access_clip(own);
    for (int64_t turn = 0, next = party->plan.start; next != INT64_MAX; turn++) {
        struct round round = round_at(party, turn, next);
        error = error ? error : concentrate(party, &round);
        int64_t bytes = pc_access_portion(own, own->done, &round.window, INT64_MAX).bytes;
        next = pc_party_step(party, pc_access_next_offset(own, own->done + bytes), error);
        pc_access_copy(own, &round.window, bytes);
    }
}

int pc_access_together(struct pc_access *access)
{
    struct pc_party party = {.access = access};
    struct pc_stake stake = stake_of(access);
    if (!pc_party_meet(&party, stake, make_plan))
        return pc_access_alone(access);

    bool joins = party.plan.gathers && stake.bytes > 0;
    struct pc_access nothing = {.file = access->file, .direction = access->direction};
    int error = joins ? 0 : pc_access_alone(access);
    if (party.plan.gathers && access->direction == PC_WRITING)
        gather_writes(&party, joins ? access : &nothing, error);
    else if (party.plan.gathers)
        gather_reads(&party, joins ? access : &nothing, error);
    else if (access->direction == PC_WRITING)
        pc_party_step(&party, INT64_MAX, error);
    else
        return error;
    return party.error ? pc_fail(party.error, "%s", party.failure) : 0;
}
