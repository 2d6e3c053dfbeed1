/* Moving an access's bytes between the user's buffer and a staging window. */
#include "file/access.h"

#include "file/coverage.h"
#include "file/file.h"

int pc_access_clip(struct pc_access *access)
{
    struct pc_file *file = access->file;
    const struct pc_view *view = &file->view;
    int64_t wanted = access->bytes;
    if (access->direction == PC_WRITING || wanted == 0)
        return 0;

    /* Asking every subfile is costly, and only a collective call can shrink the file. */
    if (!pc_storage_is_plain(&file->storage) &&
        pc_view_bytes_below(view, access->position, wanted, file->least_size) == wanted)
        return 0;
    int error = pc_requester_measure(&file->requester, "read", &file->least_size);
    if (error)
        file->least_size = 0;
    access->bytes = pc_view_bytes_below(view, access->position, wanted, file->least_size);
    return error;
}

int64_t pc_access_next_offset(const struct pc_access *access, int64_t done)
{
    return done < access->bytes ? pc_view_offset(&access->file->view, access->position + done)
                                : INT64_MAX;
}

bool pc_access_marks(const struct pc_access *access)
{
    return access->direction == PC_WRITING || access->file->crew.sites > 1;
}

struct pc_portion pc_access_portion(const struct pc_access *access, int64_t done,
                                    const struct pc_window *window, int64_t longest_gap)
{
    int64_t base = window->base, limit = base + window->size;
    struct pc_marker marker = {.coverage = pc_commons_at(&access->file->commons, window->coverage)};
    struct pc_portion portion = {0, base};
    bool marks = pc_access_marks(access);
    struct pc_view_walk walk;
    pc_view_walk_start(&walk, &access->file->view, access->position + done, access->bytes - done);
    for (struct pc_run run; pc_view_walk_next(&walk, &run);) {
        if (run.offset < base || run.offset >= limit || run.offset - portion.end > longest_gap)
            break;
        int64_t end = pc_min(run.offset + run.length, limit);
        if (marks)
            pc_marker_add(&marker, (uint64_t)(run.offset - base), (uint64_t)(end - base));
        portion.bytes += end - run.offset;
        portion.end = pc_max(portion.end, end);
        if (end < run.offset + run.length)
            break;
    }
    pc_marker_finish(&marker);
    return portion;
}

void pc_access_copy(struct pc_access *access, const struct pc_window *window, int64_t bytes)
{
    const struct pc_file *file = access->file;
    struct pc_data staged =
        pc_view_in_memory(&file->view, pc_commons_at(&file->commons, window->data), window->base);
    int64_t position = access->position + access->done;
    if (bytes == 0) /* a rank that only helps the others has no buffer at all */
        return;
    if (access->direction == PC_WRITING)
        pc_data_copy_part(&staged, position, &access->memory, access->done, bytes);
    else
        pc_data_copy_part(&access->memory, access->done, &staged, position, bytes);
    access->done += bytes;
}
