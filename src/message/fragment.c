#include "message/fragment.h"

#include "base/bell.h"
#include "base/clock.h"
#include "type/bulk.h"

/* Data with gaps is packed in steps that stay in the first-level cache. */
enum { STEP = 8192 };

static void write_past_caches(const struct pc_data *data, int64_t offset, char *to, int64_t bytes)
{
    static _Alignas(PC_CACHE_LINE) char packed[STEP];
    if (pc_data_is_run(data))
        pc_copy_past_caches(to, pc_offset(pc_data_start(data), offset), bytes);
    for (int64_t done = 0; !pc_data_is_run(data) && done < bytes; done += STEP) {
        pc_data_pack(data, offset + done, packed, pc_min(STEP, bytes - done));
        pc_copy_past_caches(to + done, packed, pc_min(STEP, bytes - done));
    }
    pc_finish_past_caches();
}

static void write_one_way(int way, const struct pc_data *data, int64_t offset, char *to,
                          int64_t bytes)
{
    if (way == PC_THROUGH_CACHES)
        pc_data_pack(data, offset, to, bytes);
    else
        write_past_caches(data, offset, to, bytes);
}

static void write_timed(struct pc_pace *pace, const struct pc_data *data, int64_t offset, char *to,
                        int64_t bytes)
{
    int64_t start = pc_nanoseconds();
    int way = pc_pace_begin(pace, bytes, start);
    write_one_way(way, data, offset, to, bytes);
    /* The clock does not wait for stores. */
    pc_fence();
    /* The reader pays too for a trip through memory, so that way must win by a margin. */
    int64_t took = pc_nanoseconds() - start;
    pc_pace_end(pace, bytes, start + (way == PC_PAST_CACHES ? took + took / 4 : took));
}

void pc_fragment_write(struct pc_fragment_writer *writer, const struct pc_data *data,
                       int64_t offset, void *to, int64_t bytes)
{
    if (!pc_can_copy_past_caches()) {
        pc_data_pack(data, offset, to, bytes);
        return;
    }
    struct pc_pace *pace = pc_data_is_run(data) ? &writer->runs : &writer->packed;
    int way = pc_pace_untimed_way(pace, bytes);
    if (way < 0)
        write_timed(pace, data, offset, to, bytes);
    else
        write_one_way(way, data, offset, to, bytes);
}
