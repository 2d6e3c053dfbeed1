/* A collective access. Where the ranks' small pieces interleave, all go through the file together,
 * one aligned window at a time: each copies its pieces into or out of its site's staging memory,
 * and the concentrators move the window in large transfers. Only marked bytes are written.
 *
 * A step separates filling a window from emptying it. With two windows, one step a round is
 * enough; a coverage takes one round more, to be cleared. Several sites take a second step, before
 * which they trade: marked bytes go to or come from the site whose concentrator has them to move.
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
        return PC_NO_STAKE;
    int64_t start = pc_access_next_offset(access, 0);
    int64_t end = pc_access_next_offset(access, access->bytes - 1) + 1;
    return (struct pc_stake){start, end, (double)access->bytes, (double)(end - start), 1};
}

static bool gathering_pays(const struct pc_access *access, const struct pc_stake *all)
{
    double range = (double)(all->end - all->start);
    if (all->ranks < 2 || (all->spans <= range && all->bytes != range))
        return false;
    if (access->direction == PC_WRITING)
        return all->bytes * SPARSEST_WRITE >= range;
    return all->bytes * SPARSEST_READ >= range && (!pc_storage_is_plain(&access->file->storage) ||
                                                   all->spans > MOST_READERS_ALONE * range);
}

/* One window, and the range of the file within it that the ranks may touch. */
struct round {
    struct pc_window window;
    int64_t from, to;
};

static struct round round_at(const struct pc_file *file, int64_t turn, int64_t from, int64_t end)
{
    struct round round = {pc_commons_shared_window(&file->commons, turn), from, 0};
    round.window.base = from - from % round.window.size;
    round.to = pc_min(round.window.base + round.window.size, end);
    return round;
}

/* Asks a concentrator for its share of a round, which is its stripes or else a slice. Returns the
 * range. */
static struct pc_run ask_for_share(struct pc_file *file, int concentrator,
                                   enum pc_operation operation, const struct round *round)
{
    int64_t from = round->from, to = round->to, count = file->crew.concentrator_count;
    if (pc_storage_is_plain(&file->storage)) {
        int64_t slice = pc_round_up((round->window.size + count - 1) / count, SLICE_UNIT);
        from = pc_max(from, round->window.base + concentrator * slice);
        to = pc_min(to, round->window.base + (concentrator + 1) * slice);
    }
    if (from < to)
        pc_requester_ask(&file->requester, file->crew.concentrators[concentrator], operation,
                         &round->window, from, to);
    return (struct pc_run){from, to - from};
}

static int concentrate(const struct pc_party *party, const struct round *round)
{
    struct pc_file *file = party->access->file;
    enum pc_direction direction = party->access->direction;
    if (file->crew.concentrator < 0 || party->error)
        return 0;
    struct pc_run share =
        ask_for_share(file, file->crew.concentrator, (enum pc_operation)direction, round);
    int error = pc_requester_finish(&file->requester, pc_direction_verb(direction));
    if (direction == PC_WRITING)
        pc_file_write_behind(file, share);
    return error;
}

/* A site's ranks divide the concentrators among them. Each site starts with another one. */
static void trade(struct pc_party *party, const struct round *round)
{
    struct pc_file *file = party->access->file;
    const struct pc_crew *crew = &file->crew;
    enum pc_direction direction = party->access->direction;
    if (crew->sites == 1 || party->error)
        return;
    int64_t count = crew->concentrator_count;
    int64_t first = pc_crew_self(crew)->site * count / crew->sites;
    for (int i = crew->place; i < count; i += crew->neighbor_count) {
        int each = (int)((first + i) % count);
        if (!pc_crew_is_neighbor(crew, crew->concentrators[each]))
            ask_for_share(file, each,
                          direction == PC_WRITING ? PC_OPERATION_DEPOSIT : PC_OPERATION_COLLECT,
                          round);
    }
    pc_party_step(party, INT64_MAX,
                  pc_requester_finish(&file->requester, pc_direction_verb(direction)));
}

static void clear_marks(const struct pc_access *access, const struct round *round)
{
    const struct pc_file *file = access->file;
    if (file->crew.place == file->crew.neighbor_count - 1 && pc_access_marks(access))
        pc_coverage_clear(pc_commons_at(&file->commons, round->window.coverage),
                          round->from - round->window.base, round->to - round->window.base);
}

/* `own` is this rank's part in the gathering, which may be empty. Between two steps one window is
 * emptied and the next filled. Half the ranks do that in the other order, so that they copy while
 * the rest hold the file system's lock on the file. */
static void gather_writes(struct pc_party *party, struct pc_access *own, const struct pc_stake *all,
                          int error)
{
    bool fills_first = own->file->crew.place % 2;
    struct round full = {0};
    for (int64_t turn = 0, next = all->start; next != INT64_MAX; turn++) {
        struct round filling = round_at(own->file, turn, next, all->end);
        if (!fills_first && !error)
            error = concentrate(party, &full);
        pc_access_copy(own, &filling.window,
                       pc_access_portion(own, own->done, &filling.window, INT64_MAX).bytes);
        if (fills_first && !error)
            error = concentrate(party, &full);
        next = pc_party_step(party, pc_access_next_offset(own, own->done), error);
        clear_marks(own, &full);
        trade(party, &filling);
        full = filling;
    }
    pc_party_step(party, INT64_MAX, error ? error : concentrate(party, &full));
    clear_marks(own, &full);
}

static void gather_reads(struct pc_party *party, struct pc_access *own, const struct pc_stake *all,
                         int error)
{
    error = error ? error : pc_access_clip(own);
    for (int64_t turn = 0, next = all->start; next != INT64_MAX; turn++) {
        struct round round = round_at(own->file, turn, next, all->end);
        error = error ? error : concentrate(party, &round);
        int64_t bytes = pc_access_portion(own, own->done, &round.window, INT64_MAX).bytes;
        next = pc_party_step(party, pc_access_next_offset(own, own->done + bytes), error);
        trade(party, &round);
        clear_marks(own, &round);
        pc_access_copy(own, &round.window, bytes);
    }
}

int pc_access_together(struct pc_access *access)
{
    struct pc_party party = {.access = access};
    struct pc_stake own = stake_of(access), all = own;
    if (!pc_party_meet(&party, &all))
        return pc_access_alone(access);

    bool gathers = gathering_pays(access, &all), joins = gathers && own.ranks > 0;
    struct pc_access nothing = {.file = access->file, .direction = access->direction};
    int error = joins ? 0 : pc_access_alone(access);
    access->file->has_gathered |= joins && access->direction == PC_WRITING;
    if (gathers && access->direction == PC_WRITING)
        gather_writes(&party, joins ? access : &nothing, &all, error);
    else if (gathers)
        gather_reads(&party, joins ? access : &nothing, &all, error);
    else if (access->direction == PC_WRITING)
        pc_party_step(&party, INT64_MAX, error);
    else
        return error;
    return party.error ? pc_fail(party.error, "%s", party.failure) : 0;
}
