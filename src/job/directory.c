#include "job/directory.h"

#include "base/error.h"
#include "job/job.h"

#include <unistd.h>

bool pc_directory_publish(const struct pc_card *card)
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

enum pc_lookup pc_directory_find(int rank, struct pc_card *card)
{
    const struct pc_segment *segment = &pc_self.job->segment;
    uint64_t offset = atomic_load(&segment->header->seats[rank].card);
    if (!offset)
        return PC_LOOKUP_NOT_YET;
    if (pread(segment->fd, card, sizeof *card, (off_t)offset) != sizeof *card)
        return pc_fail(PC_LOOKUP_FAILED, "cannot read shared memory: %m.");
    return PC_LOOKUP_FOUND;
}

uint64_t pc_job_secret(void)
{
    return pc_self.job->segment.header->secret;
}
