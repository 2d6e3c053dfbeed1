#include "type/bulk.h"

#include "base/copy.h"
#include "base/prefetch.h"
#include "type/wide.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { SMALLEST = 1024, AHEAD = 512 };

PC_WIDE PC_INLINE void copy_line(char *to, const char *from, bool past_caches)
{
    __m256i *line = (void *)to;
    __m256i low = _mm256_loadu_si256((const void *)from);
    __m256i high = _mm256_loadu_si256((const void *)(from + sizeof low));
    if (past_caches) {
        _mm256_stream_si256(line, low);
        _mm256_stream_si256(line + 1, high);
    } else {
        _mm256_store_si256(line, low);
        _mm256_store_si256(line + 1, high);
    }
}

PC_WIDE PC_INLINE void copy_wide(char *to, const char *from, int64_t bytes, bool past_caches)
{
    int64_t head = (int64_t)(-(uintptr_t)to % PC_CACHE_LINE);
    int64_t tail = head + ((bytes - head) & -PC_CACHE_LINE);
    pc_copy(to, from, (size_t)head);
    int64_t at = head, foreseen = past_caches ? 0 : tail - AHEAD;
#pragma GCC unroll 2
    for (; at < foreseen; at += PC_CACHE_LINE) {
        pc_prepare_to_write(to + at + AHEAD);
        copy_line(to + at, from + at, false);
    }
#pragma GCC unroll 2
    for (; at < tail; at += PC_CACHE_LINE)
        copy_line(to + at, from + at, past_caches);
    pc_copy(to + tail, from + tail, (size_t)(bytes - tail));
}

PC_WIDE static void copy_through_caches(char *to, const char *from, int64_t bytes)
{
    copy_wide(to, from, bytes, false);
}

PC_WIDE static void copy_past_caches(char *to, const char *from, int64_t bytes)
{
    copy_wide(to, from, bytes, true);
}

void pc_copy_bulk(void *to, const void *from, int64_t bytes)
{
    if (bytes >= SMALLEST && pc_vectors_are_wide())
        copy_through_caches(to, from, bytes);
    else
        pc_copy(to, from, (size_t)bytes);
}

bool pc_can_copy_past_caches(void)
{
    return pc_vectors_are_wide();
}

void pc_copy_past_caches(void *to, const void *from, int64_t bytes)
{
    if (bytes >= SMALLEST && pc_vectors_are_wide())
        copy_past_caches(to, from, bytes);
    else
        pc_copy(to, from, (size_t)bytes);
}

void pc_finish_past_caches(void)
{
    _mm_sfence();
}

#else

void pc_copy_bulk(void *to, const void *from, int64_t bytes)
{
    pc_copy(to, from, (size_t)bytes);
}

bool pc_can_copy_past_caches(void)
{
    return false;
}

void pc_copy_past_caches(void *to, const void *from, int64_t bytes)
{
    pc_copy(to, from, (size_t)bytes);
}

void pc_finish_past_caches(void)
{
}

#endif
