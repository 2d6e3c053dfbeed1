#include "collective/lineup.h"

static int rank_at(const struct pc_schedule *schedule, int place)
{
    return schedule->call.hosts ? schedule->call.hosts->ranks[place] : place;
}

static bool is_lined_up(const struct pc_schedule *schedule, const struct pc_blocks *user)
{
    if (schedule->call.hosts && !schedule->call.hosts->in_order)
        return false;
    for (int rank = 1; user->counts.items && rank < schedule->size; rank++)
        if (pc_number(user->displacements, rank) - pc_number(user->counts, rank - 1) !=
            pc_number(user->displacements, rank - 1))
            return false;
    return true;
}

struct pc_lineup pc_add_lineup(struct pc_schedule *schedule, const struct pc_blocks *user,
                               bool packs)
{
    if (is_lined_up(schedule, user))
        return (struct pc_lineup){*user, *user, false};
    int size = schedule->size;
    int64_t unit = packs ? user->type->size : 1;
    struct pc_blocks shape = {.type = packs ? pc_builtin_type(PC_BYTE) : user->type,
                              .count = user->count * unit};
    if (user->counts.items) {
        int64_t *counts = pc_add_numbers(schedule, size);
        for (int place = 0; place < size; place++)
            counts[place] = pc_number(user->counts, rank_at(schedule, place)) * unit;
        pc_add_displacements(schedule, &shape, PC_NUMBERS(counts));
    }
    return (struct pc_lineup){pc_add_scratch_blocks(schedule, shape, 0, size), *user, true};
}

void pc_add_lineup_fill(struct pc_schedule *schedule, const struct pc_lineup *lineup)
{
    for (int place = 0; lineup->staged && place < schedule->size; place++)
        pc_add_copy(schedule, pc_block(&lineup->blocks, place),
                    pc_block(&lineup->user, rank_at(schedule, place)));
}

void pc_add_lineup_drain(struct pc_schedule *schedule, const struct pc_lineup *lineup)
{
    for (int place = 0; lineup->staged && place < schedule->size; place++)
        pc_add_copy(schedule, pc_block(&lineup->user, rank_at(schedule, place)),
                    pc_block(&lineup->blocks, place));
}

void pc_add_lineup_entry(struct pc_schedule *schedule, const struct pc_lineup *lineup,
                         const struct pc_data *send)
{
    const struct pc_hosts *hosts = schedule->call.hosts;
    int place = hosts ? hosts->starts[hosts->own] + hosts->own_lane : schedule->rank;
    pc_add_copy(schedule, pc_block(&lineup->blocks, place),
                send ? *send : pc_block(&lineup->user, schedule->rank));
}
