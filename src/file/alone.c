/* An access that involves no other rank's data: straight to a plain file where staging would gain
 * nothing, and otherwise through this rank's own windows, several of which are under way at once.
 */
#include "file/access.h"
#include "file/coverage.h"
#include "file/file.h"
#include "file/referee.h"
#include "file/turns.h"

/* Reading over a gap of this length costs about as much as one more system call. */
enum { LONGEST_GAP = 16 << 10 };

static bool goes_directly(const struct pc_access *access)
{
    const struct pc_file *file = access->file;
    if (!pc_storage_is_plain(&file->storage) || !pc_data_is_run(&access->memory))
        return false;
    return access->direction == PC_WRITING ||
           pc_view_typical_run(&file->view, access->position, access->bytes) >=
               pc_min(access->bytes, LONGEST_GAP);
}

static int move_directly(struct pc_access *access)
{
    const struct pc_storage *storage = &access->file->storage;
    struct pc_view_walk walk;
    pc_view_walk_start(&walk, &access->file->view, access->position, access->bytes);
    for (struct pc_run run; pc_view_walk_next(&walk, &run);) {
        void *memory = pc_offset(pc_data_start(&access->memory), access->done);
        int64_t moved =
            access->direction == PC_WRITING
                ? pc_write_in_turns(access->file, memory, run)
                : pc_move_bytes(storage->fd, PC_READING, memory, run.length, run.offset);
        if (moved < 0)
            return pc_fail_on_path((int)-moved, pc_direction_verb(access->direction),
                                   storage->path);
        access->done += moved;
        if (access->direction == PC_WRITING)
            pc_file_write_behind(access->file, (struct pc_run){run.offset, moved});
        if (moved < run.length)
            break;
    }
    return 0;
}

struct flight {
    struct pc_window window;
    struct pc_portion portion;
    int64_t ticket;
};

/* Starts the transfer of the bytes that follow the first `started`. */
static struct flight launch(struct pc_access *access, int64_t turn, int64_t started)
{
    struct pc_file *file = access->file;
    struct flight flight = {.window = pc_commons_own_window(&file->commons, turn)};
    bool is_plain = pc_storage_is_plain(&file->storage);
    flight.window.base = pc_access_next_offset(access, started);
    flight.portion =
        pc_access_portion(access, started, &flight.window, is_plain ? LONGEST_GAP : INT64_MAX);
    if (access->direction == PC_WRITING)
        pc_access_copy(access, &flight.window, flight.portion.bytes);
    flight.ticket = pc_requester_move(&file->requester, access->direction, &flight.window,
                                      flight.window.base, flight.portion.end);
    return flight;
}

/* Makes its window free again. */
static void land(struct pc_access *access, const struct flight *flight)
{
    struct pc_file *file = access->file;
    if (access->direction == PC_WRITING)
        pc_requester_await_buffers(&file->requester, flight->ticket);
    else if (pc_requester_await(&file->requester, flight->ticket))
        pc_access_copy(access, &flight->window, flight->portion.bytes);
    if (pc_access_marks(access))
        pc_coverage_clear(pc_commons_at(&file->commons, flight->window.coverage), 0,
                          flight->portion.end - flight->window.base);
}

static int move_through_windows(struct pc_access *access)
{
    struct pc_requester *requester = &access->file->requester;

    /* A rank serves itself at once, and then a single window stays in its cache. */
    int depth = pc_storage_is_plain(&access->file->storage) ? 1 : PC_OWN_WINDOWS;
    struct flight flights[PC_OWN_WINDOWS];
    int64_t launched = 0, landed = 0, started = 0;
    while (started < access->bytes && !requester->failure.number) {
        if (launched - landed == depth)
            land(access, &flights[landed++ % depth]);
        int64_t turn = launched++ % depth;
        flights[turn] = launch(access, turn, started);
        started += flights[turn].portion.bytes;
    }
    while (landed < launched)
        land(access, &flights[landed++ % depth]);
    return pc_requester_finish(requester, pc_direction_verb(access->direction));
}

static int move(struct pc_access *access)
{
    if (goes_directly(access))
        return move_directly(access);
    int error = pc_access_clip(access);
    return error ? error : move_through_windows(access);
}

int pc_access_alone(struct pc_access *access)
{
    struct pc_file *file = access->file;
    if (access->bytes == 0)
        return 0;
    pc_referee_lock(file);
    int error = move(access);
    pc_referee_unlock(file);
    return error;
}
