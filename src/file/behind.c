#include "file/behind.h"

#include "base/thread.h"

#include <fcntl.h>
#include <time.h>

enum { WORTH_A_TRIP = 128 << 10, WORTH_A_FLUSH = 8 << 20 };

/* In nanoseconds. A flush would slow the writes that it overlaps. */
enum { PAUSE = 5000000, SECOND = 1000000000 };

void pc_behind_init(struct pc_behind *behind, struct pc_concentrator *concentrator)
{
    *behind = (struct pc_behind){.concentrator = concentrator, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&behind->changed, &attributes);
    pthread_condattr_destroy(&attributes);
}

static bool flush_is_due(const struct pc_behind *behind)
{
    return behind->written - behind->flushed >= WORTH_A_FLUSH;
}

static bool writing_pauses(struct pc_behind *behind)
{
    int64_t before = behind->written;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    end.tv_sec += (end.tv_nsec + PAUSE) / SECOND;
    end.tv_nsec = (end.tv_nsec + PAUSE) % SECOND;
    pthread_cond_timedwait(&behind->changed, &behind->lock, &end);
    return behind->written == before && !behind->stopping;
}

static void *flush_in_pauses(void *argument)
{
    struct pc_behind *behind = argument;
    pthread_mutex_lock(&behind->lock);
    while (!behind->stopping) {
        if (!flush_is_due(behind)) {
            pthread_cond_wait(&behind->changed, &behind->lock);
        } else if (writing_pauses(behind)) {
            behind->flushed = behind->written;
            pthread_mutex_unlock(&behind->lock);
            pc_concentrator_flush(behind->concentrator);
            pthread_mutex_lock(&behind->lock);
        }
    }
    pthread_mutex_unlock(&behind->lock);
    return NULL;
}

/* Without the thread, the last flush only takes longer. */
static void alert(struct pc_behind *behind)
{
    if (!behind->has_thread)
        behind->has_thread = pc_thread_start(&behind->thread, flush_in_pauses, behind);
    pthread_cond_signal(&behind->changed);
}

void pc_behind_add(struct pc_behind *behind, struct pc_run range, bool flushes)
{
    if (range.length < WORTH_A_TRIP)
        return;
    pthread_mutex_lock(&behind->lock);
    bool is_new = range.offset >= behind->written, was_due = flush_is_due(behind);
    if (is_new)
        behind->written = range.offset + range.length;
    if (flushes && !was_due && flush_is_due(behind))
        alert(behind);
    pthread_mutex_unlock(&behind->lock);
    /* It does not wait for the disk, so a failure there is still the next flush's to report. */
    if (is_new)
        sync_file_range(behind->concentrator->storage->fd, range.offset, range.length,
                        SYNC_FILE_RANGE_WRITE);
}

void pc_behind_stop(struct pc_behind *behind)
{
    pthread_mutex_lock(&behind->lock);
    behind->stopping = true;
    pthread_cond_signal(&behind->changed);
    pthread_mutex_unlock(&behind->lock);
    if (behind->has_thread)
        pc_thread_join(behind->thread);
    pthread_cond_destroy(&behind->changed);
}
