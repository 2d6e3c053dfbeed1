#include "job/peers.h"

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "job/link.h"
#include "parcell/constants.h"

#include <sys/mman.h>
#include <unistd.h>

struct pc_list pc_other_jobs = PC_LIST_EMPTY(pc_other_jobs);

static struct pc_job **jobs; /* in the order of their numbers */
static int job_count, process_count;
static struct pc_map jobs_by_id;

struct pc_job *pc_peers_add(struct pc_segment segment)
{
    struct pc_job *job = pc_alloc(sizeof *job);
    *job = (struct pc_job){.segment = segment, .first_process = process_count};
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
    struct pc_job *job = pc_peers_add(segment);
    pc_list_append(&pc_other_jobs, &job->node);
    return job;
}

int pc_process_find(struct pc_process_name name, int *process)
{
    struct pc_job *job = pc_map_get(&jobs_by_id, name.job_id);
    if (!job && !(job = attach(name.job_id)))
        return PC_ERR_OTHER;
    if (name.rank < 0 || name.rank >= job->segment.header->size)
        return pc_fail(PC_ERR_INTERN, "job %016llx has no rank %lld.",
                       (unsigned long long)name.job_id, (long long)name.rank);
    if (job != pc_self.job && !pc_segment_serves(job->segment.header, (int)name.rank))
        return pc_fail(PC_ERR_UNSUPPORTED_OPERATION,
                       "rank %lld of job %016llx is on another host, and separate jobs can be "
                       "connected only within a host.",
                       (long long)name.rank, (unsigned long long)name.job_id);
    *process = job->first_process + (int)name.rank;
    return 0;
}

/* The launcher empties a seat when its process has ended. Only a seat never taken has no pid. */
bool pc_job_has_ended(const struct pc_job *job)
{
    struct pc_segment_header *header = job->segment.header;
    for (int rank = 0; rank < header->size; rank++) {
        struct pc_seat *seat = &header->seats[rank];
        if (pc_segment_serves(header, rank) &&
            (atomic_load(&seat->state) != PC_SEAT_EMPTY || !seat->pid))
            return false;
    }
    return true;
}

/* Private memory takes the header's place, so that pointers to the seats stay good. */
void pc_job_detach(struct pc_job *job)
{
    struct pc_segment_header *header = job->segment.header;
    uint64_t id = header->job_id;
    int size = header->size;
    size_t bytes = (size_t)((char *)&header->seats[size] - (char *)header);
    if (mmap(header, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0) == MAP_FAILED)
        pc_die("cannot let go of an ended job's memory: %m.");
    header->job_id = id;
    header->size = header->local_size = size;
    close(job->segment.fd);
    job->segment.fd = -1;
    pc_list_remove(&job->node);
}
