#include "check/checksum.h"

#include <string.h>

/* Fletcher's sums, in lanes. The second makes the order of the words count. */
typedef uint64_t lanes __attribute__((vector_size(16)));

static uint64_t add_bytes(uint64_t checksum, const char *bytes, int64_t length)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    lanes low = {0}, high = {0}, low_total = {0}, high_total = {0}, next;
    for (; length >= 32; length -= 32, bytes += 32) {
        memcpy(&next, bytes, sizeof next);
        low_total += low += next;
        memcpy(&next, bytes + sizeof next, sizeof next);
        high_total += high += next;
    }
    uint64_t words[12] = {low[0],       low[1],       high[0],       high[1],
                          low_total[0], low_total[1], high_total[0], high_total[1]};
    memcpy(&words[8], bytes, (size_t)length);
    for (size_t i = 0; i < PC_COUNT_OF(words); i++) {
        checksum = (checksum + words[i]) * odd;
        checksum ^= checksum >> 32;
    }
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
