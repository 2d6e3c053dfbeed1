#include "message/fragment.h"

#include "base/clock.h"
#include "message/stream.h"

#if defined(__x86_64__)
#include <emmintrin.h>

enum { THROUGH_CACHES, PAST_CACHES };

/* Data with gaps is packed in steps that stay in the first-level cache. */
enum { STEP = 8192 };

static void copy_past_caches(char *to, const char *from, int64_t bytes)
{
    int64_t whole = bytes & -PC_CACHE_LINE;
    for (int64_t line = 0; line < whole; line += PC_CACHE_LINE)
        for (int64_t at = line; at < line + PC_CACHE_LINE; at += sizeof(__m128i))
            _mm_stream_si128((void *)(to + at), _mm_loadu_si128((const void *)(from + at)));
    pc_copy(to + whole, from + whole, (size_t)(bytes - whole));
}

static void write_past_caches(const struct pc_data *data, int64_t offset, char *to, int64_t bytes)
{
    static _Alignas(PC_CACHE_LINE) char packed[STEP];
    if (pc_data_is_run(data))
        copy_past_caches(to, pc_offset(pc_data_start(data), offset), bytes);
    for (int64_t done = 0; !pc_data_is_run(data) && done < bytes; done += STEP) {
        pc_data_pack(data, offset + done, packed, pc_min(STEP, bytes - done));
        copy_past_caches(to + done, packed, pc_min(STEP, bytes - done));
    }
    /* A release does not order these stores. */
    _mm_sfence();
}

void pc_fragment_write(struct pc_fragment_writer *writer, const struct pc_data *data,
                       int64_t offset, void *to, int64_t bytes)
{
    struct pc_pace *pace = pc_data_is_run(data) ? &writer->runs : &writer->packed;
    int way = pc_pace_choose(pace, bytes);
    int64_t start = pc_pace_wants_time(pace, bytes) ? pc_nanoseconds() : 0;
    if (way == THROUGH_CACHES)
        pc_stream_read(data, offset, to, bytes);
    else
        write_past_caches(data, offset, to, bytes);
    if (!start)
        return;
    /* The reader pays too for a trip through memory, so that way must win by a wide margin. */
    int64_t took = pc_nanoseconds() - start;
    pc_pace_record(pace, way, bytes, start, start + (way == THROUGH_CACHES ? took / 2 : took));
}

#else

void pc_fragment_write(struct pc_fragment_writer *writer, const struct pc_data *data,
                       int64_t offset, void *to, int64_t bytes)
{
    (void)writer;
    pc_stream_read(data, offset, to, bytes);
}

#endif
