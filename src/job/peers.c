#include "job/peers.h"

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "job/link.h"
#include "parcell/constants.h"

static struct pc_job **jobs; /* in the order of their numbers */
static int job_count, process_count;
static struct pc_map jobs_by_id;

struct pc_job *pc_peers_add(struct pc_segment segment)
{
    struct pc_job *job = pc_alloc(sizeof *job);
    *job = (struct pc_job){segment, process_count};
    jobs = pc_resize(jobs, (size_t)job_count + 1, sizeof *jobs);
    jobs[job_count++] = job;
    process_count += segment.header->size;
    pc_map_put(&jobs_by_id, segment.header->job_id, job);
    return job;
}

int pc_process_count(void)
{
    return process_count;
}

struct pc_job *pc_process_job(int process)
{
    int low = 0, high = job_count - 1;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (jobs[middle]->first_process <= process)
            low = middle;
        else
            high = middle - 1;
    }
    return jobs[low];
}

struct pc_seat *pc_process_seat(int process)
{
    struct pc_job *job = pc_process_job(process);
    return &job->segment.header->seats[process - job->first_process];
}

struct pc_process_name pc_process_name(int process)
{
    struct pc_job *job = pc_process_job(process);
    return (struct pc_process_name){job->segment.header->job_id, process - job->first_process};
}

static struct pc_job *attach(uint64_t job_id)
{
    struct pc_note note = {.verb = PC_VERB_FETCH};
    struct pc_segment segment;
    if (!pc_link_ask(job_id, &note) || !pc_segment_open(&segment, note.files[0]))
        return pc_fail(NULL, "cannot reach job %016llx, which may have ended: %s",
                       (unsigned long long)job_id, pc_failure());
    return pc_peers_add(segment);
}

int pc_process_find(struct pc_process_name name, int *process)
{
    struct pc_job *job = pc_map_get(&jobs_by_id, name.job_id);
    if (!job && !(job = attach(name.job_id)))
        return PC_ERR_OTHER;
    if (name.rank < 0 || name.rank >= job->segment.header->size)
        return pc_fail(PC_ERR_INTERN, "job %016llx has no rank %lld.",
                       (unsigned long long)name.job_id, (long long)name.rank);
    *process = job->first_process + (int)name.rank;
    return 0;
}
