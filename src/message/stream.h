/* Copying between a buffer's packed stream and a packet, inline for a few bytes of one run. */
#pragma once

#include "base/copy.h"
#include "transport/packet.h"
#include "type/data.h"

PC_INLINE void pc_stream_read(const struct pc_data *data, int64_t offset, void *to, int64_t bytes)
{
    if (pc_likely(pc_data_is_run(data) && bytes <= PC_PACKET_MOST))
        pc_copy(to, pc_offset(pc_data_start(data), offset), (size_t)bytes);
    else
        pc_data_pack(data, offset, to, bytes);
}

PC_INLINE void pc_stream_write_within(const struct pc_data *data, int64_t offset, const void *from,
                                      int64_t bytes)
{
    if (pc_likely(pc_data_is_run(data) && bytes <= PC_PACKET_MOST))
        pc_copy(pc_offset(pc_data_start(data), offset), from, (size_t)bytes);
    else if (bytes)
        pc_data_unpack(data, offset, from, bytes);
}

/* Drops whatever lies past the end of the buffer. */
PC_INLINE void pc_stream_write(const struct pc_data *data, int64_t offset, const void *from,
                               int64_t bytes)
{
    bytes = pc_min(bytes, pc_data_size(data) - offset);
    if (bytes > 0)
        pc_stream_write_within(data, offset, from, bytes);
}
