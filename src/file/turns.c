#include "file/turns.h"

#include "file/file.h"

#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22 /* since Linux 5.14 */
#endif

enum {
    SHARED_PIECE = 256 << 10, /* stays in a core's own cache */
    LONE_PIECE = 4 << 20,     /* a rank that writes alone looks for company this often */
};

/* Loads, which gain far more here than prefetches. A GPU's memory, or a count that runs far past
 * its buffer, is left for the write to report. To check every page would cost all the gain. */
static bool fetch(const void *memory, int64_t bytes)
{
    int64_t before_last = (int64_t)(((uintptr_t)memory + bytes - 1) % getpagesize());
    if (madvise(pc_offset(memory, bytes - 1 - before_last), 1, MADV_POPULATE_READ) != 0)
        return false;
    for (int64_t at = 0; at < bytes; at += PC_CACHE_LINE)
        (void)*(const volatile char *)pc_offset(memory, at);
    return true;
}

/* Pieces end at multiples of their size, as the pages of the file system's cache do. */
static int64_t first_piece(struct pc_run run, int64_t size)
{
    return pc_min(size - run.offset % size, run.length);
}

int64_t pc_write_in_turns(const struct pc_file *file, void *memory, struct pc_run run)
{
    int fd = file->storage.fd;
    if (run.length < SHARED_PIECE || !file->storage.admits_one_writer)
        return pc_move_bytes(fd, PC_WRITING, memory, run.length, run.offset);

    _Atomic int *writers = &file->commons.header->long_writers;
    int64_t moved = 0;
    atomic_fetch_add(writers, 1);
    for (int64_t done = 0; moved >= 0 && done < run.length; done += moved) {
        struct pc_run rest = {run.offset + done, run.length - done};
        void *next = pc_offset(memory, done);
        bool is_fetched = atomic_load(writers) > 1 && fetch(next, first_piece(rest, SHARED_PIECE));
        int64_t length = first_piece(rest, is_fetched ? SHARED_PIECE : LONE_PIECE);
        moved = pc_move_bytes(fd, PC_WRITING, next, length, rest.offset);
    }
    atomic_fetch_sub(writers, 1);
    return moved < 0 ? moved : run.length;
}
