#include "comm/dynamic/outsiders.h"

#include "base/error.h"
#include "base/memory.h"
#include "comm/dynamic/wait.h"
#include "job/job.h"
#include "message/lifecycle.h"
#include "message/progress.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

struct tie {
    struct pc_list node;
    struct pc_lookout lookout;
    int process;
};

static bool check_ties(void);

static struct pc_list ties = PC_LIST_EMPTY(ties);
static struct pc_hook hook = {.advance = check_ties};

/* The ids of the jobs that have members in this process's communicators. */
static struct pc_map jobs_in_use(const struct pc_comm *leaving)
{
    struct pc_map jobs = {0};
    for (uint32_t i = 0; i < pc_contexts.slots; i++) {
        struct pc_comm *comm = pc_handle_slot(&pc_contexts, i)->item;
        if (!comm ||
            (leaving && (comm == leaving || comm == leaving->whole || comm == leaving->inner)))
            continue;
        for (int rank = 0; rank < comm->target->size; rank++) {
            struct pc_job *job = pc_process_job(pc_group_process(comm->target, rank));
            pc_map_put(&jobs, job->segment.header->job_id, job);
        }
    }
    return jobs;
}

static bool includes(const struct pc_map *jobs, int process)
{
    return pc_map_get(jobs, pc_process_name(process).job_id);
}

static void untie(struct tie *tie)
{
    int link = tie->lookout.watched.fd;
    pc_link_send(link, &(struct pc_note){.verb = PC_VERB_DONE});
    shutdown(link, SHUT_RDWR);
    pc_lookout_finish(&tie->lookout);
    close(link);
    pc_list_remove(&tie->node);
    free(tie);
    if (pc_list_is_empty(&ties))
        pc_hook_disable(&hook);
}

static bool has_failed(const struct tie *tie)
{
    struct pc_note goodbye;
    if (pc_link_receive(tie->lookout.watched.fd, &goodbye))
        return false;
    uint32_t state = atomic_load(&pc_process_seat(tie->process)->state);
    struct pc_map jobs = jobs_in_use(NULL);
    bool matters = includes(&jobs, tie->process);
    pc_map_clear(&jobs);
    return matters && (state == PC_SEAT_ACTIVE || state == PC_SEAT_ABORTED);
}

static bool check_ties(void)
{
    for (struct pc_list *node = ties.next; node != &ties; node = node->next) {
        struct tie *tie = PC_CONTAINER(node, struct tie, node);
        if (!atomic_load_explicit(&tie->lookout.done, memory_order_acquire))
            continue;
        if (has_failed(tie))
            pc_die("a job that is connected to this one has failed (its process %d ended without "
                   "MPI_Finalize or MPI_Comm_disconnect).",
                   pc_process_seat(tie->process)->pid);
        untie(tie);
        return true;
    }
    return false;
}

void pc_outsiders_tie(int link, int process)
{
    struct tie *tie = pc_alloc(sizeof *tie);
    tie->process = process;
    if (pc_process_job(process) == pc_self.job ||
        !pc_lookout_start(&tie->lookout, link, POLLIN, PC_NO_DEADLINE)) {
        close(link);
        free(tie);
        return;
    }
    pc_list_append(&ties, &tie->node);
    pc_hook_enable(&hook);
}

static void forget(struct pc_job *job)
{
    for (int rank = 0; rank < job->segment.header->size; rank++)
        pc_messages_forget(job->first_process + rank);
    pc_job_detach(job);
}

void pc_outsiders_review(const struct pc_comm *leaving)
{
    if (pc_process_count() == pc_self.size)
        return;
    struct pc_map jobs = jobs_in_use(leaving);
    for (struct pc_list *node = ties.next, *next; node != &ties; node = next) {
        struct tie *tie = PC_CONTAINER(node, struct tie, node);
        next = node->next;
        if (!includes(&jobs, tie->process))
            untie(tie);
    }
    for (struct pc_list *node = pc_other_jobs.next, *next; node != &pc_other_jobs; node = next) {
        struct pc_job *job = PC_CONTAINER(node, struct pc_job, node);
        next = node->next;
        if (!includes(&jobs, job->first_process) && pc_job_has_ended(job))
            forget(job);
    }
    pc_map_clear(&jobs);
}
