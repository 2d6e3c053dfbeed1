#include "check/checksum.h"

#include <string.h>

/* Fletcher's sums, in lanes. The second makes the order of the words count. */
typedef uint64_t lanes __attribute__((vector_size(16)));

/* Takes a multiple of 32 bytes. */
static uint64_t add_lanes(uint64_t checksum, const char *bytes, int64_t length)
{
    lanes low = {0}, high = {0}, low_total = {0}, high_total = {0}, next;
    for (; length; length -= 32, bytes += 32) {
        memcpy(&next, bytes, sizeof next);
        low_total += low += next;
        memcpy(&next, bytes + sizeof next, sizeof next);
        high_total += high += next;
    }
    uint64_t words[] = {low[0],       low[1],       high[0],       high[1],
                        low_total[0], low_total[1], high_total[0], high_total[1]};
    for (size_t i = 0; i < PC_COUNT_OF(words); i++)
        checksum = pc_mix(checksum, words[i]);
    return checksum;
}

static uint64_t add_bytes(uint64_t checksum, const char *bytes, int64_t length)
{
    int64_t at = length < 64 ? 0 : length / 32 * 32;
    if (at)
        checksum = add_lanes(checksum, bytes, at);
    for (uint64_t word; at + 8 <= length; at += 8) {
        memcpy(&word, bytes + at, sizeof word);
        checksum = pc_mix(checksum, word);
    }
    for (; at < length; at++)
        checksum = pc_mix(checksum, (unsigned char)bytes[at]);
    return checksum;
}

uint64_t pc_checksum(const struct pc_data *data)
{
    int64_t size = pc_data_size(data);
    if (pc_data_is_run(data))
        return add_bytes(0, pc_data_start(data), size);
    char packed[8192];
    uint64_t checksum = 0;
    for (int64_t at = 0; at < size; at += (int64_t)sizeof packed) {
        int64_t part = pc_min(size - at, sizeof packed);
        pc_data_pack(data, at, packed, part);
        checksum = add_bytes(checksum, packed, part);
    }
    return checksum;
}
