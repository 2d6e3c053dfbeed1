#include "job/directory.h"

#include "base/error.h"
#include "job/job.h"
#include "job/manager.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t manager_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_published, is_closed;

static bool is_in_segment(void)
{
    return pc_self.job->segment.header->local_size == pc_self.size;
}

static bool publish_in_segment(const struct pc_card *card)
{
    struct pc_segment *segment = &pc_self.job->segment;
    uint64_t offset = pc_segment_claim(segment, sizeof *card);
    if (!offset)
        return false;
    if (pwrite(segment->fd, card, sizeof *card, (off_t)offset) != sizeof *card)
        return pc_fail(false, "cannot write to shared memory: %m.");
    atomic_store(&pc_self.seat->card, offset);
    return true;
}

static enum pc_lookup find_in_segment(int rank, struct pc_card *card)
{
    const struct pc_segment *segment = &pc_self.job->segment;
    uint64_t offset = atomic_load(&segment->header->seats[rank].card);
    if (!offset)
        return PC_LOOKUP_NOT_YET;
    if (pread(segment->fd, card, sizeof *card, (off_t)offset) != sizeof *card)
        return pc_fail(PC_LOOKUP_FAILED, "cannot read shared memory: %m.");
    return PC_LOOKUP_FOUND;
}

static bool publish_with_manager(const struct pc_card *card)
{
    struct pc_card clean = {.size = card->size};
    memcpy(clean.bytes, card->bytes, card->size);
    is_published = pc_manager_put("address", &clean, sizeof clean) && pc_manager->fence();
    return is_published ||
           pc_fail(false, "cannot give the launcher this rank's address: %s", pc_failure());
}

static enum pc_lookup find_with_manager(int rank, struct pc_card *card)
{
    if (!is_published || is_closed)
        return PC_LOOKUP_NOT_YET;
    if (!pc_manager_get(rank, "address", card, sizeof *card))
        return PC_LOOKUP_FAILED;
    if (card->size > PC_CARD_MOST)
        return pc_fail(PC_LOOKUP_FAILED, "rank %d's address has %u bytes.", rank, card->size);
    return PC_LOOKUP_FOUND;
}

bool pc_directory_publish(const struct pc_card *card)
{
    if (is_in_segment())
        return publish_in_segment(card);
    pthread_mutex_lock(&manager_lock);
    bool published = publish_with_manager(card);
    pthread_mutex_unlock(&manager_lock);
    return published;
}

enum pc_lookup pc_directory_find(int rank, struct pc_card *card)
{
    if (is_in_segment())
        return find_in_segment(rank, card);
    pthread_mutex_lock(&manager_lock);
    enum pc_lookup outcome = find_with_manager(rank, card);
    pthread_mutex_unlock(&manager_lock);
    return outcome;
}

bool pc_directory_set_closed(bool closed)
{
    if (!pc_manager)
        return true;
    pthread_mutex_lock(&manager_lock);
    is_closed = closed;
    bool told = pc_manager->set_finished(closed);
    pthread_mutex_unlock(&manager_lock);
    return told;
}

uint64_t pc_job_secret(void)
{
    return pc_self.job->segment.header->secret;
}
