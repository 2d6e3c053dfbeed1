#include "launcher/launch.h"

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "job/cores.h"
#include "launcher/obituary.h"
#include "launcher/profile.h"
#include "launcher/services.h"
#include "launcher/start.h"
#include "launcher/verdict.h"
#include "launcher/warden.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

struct pc_list launches = PC_LIST_EMPTY(launches);

static struct pc_map ranks_by_child;
static int running; /* ranks of all launches */

static void free_job(struct job *job)
{
    profile_close_job(job);
    pc_list_remove(&job->node);
    offer_close(&job->offer);
    pc_segment_close(&job->segment);
    free(job);
}

/* Takes over the segment, also on failure. */
static struct job *add_job(struct launch *launch, struct pc_segment segment)
{
    struct job *job = pc_alloc(sizeof *job);
    job->segment = segment;
    job->round = launch->rounds++;
    job->neighbours = running - launch->running;
    job->offer = (struct offer){.key = segment.header->job_id, .file = segment.fd};
    pc_list_append(&launch->jobs, &job->node);
    if (offer_open(&job->offer) && profile_open_job(job, launch))
        return job;
    free_job(job);
    return NULL;
}

static struct job *new_job(struct launch *launch)
{
    struct pc_segment segment;
    if (!pc_segment_create(&segment, launch->size, pc_usable_cores()))
        return NULL;
    return add_job(launch, segment);
}

static struct job *job_of_round(struct launch *launch, int round)
{
    for (struct pc_list *node = launch->jobs.previous; node != &launch->jobs; node = node->previous)
        if (PC_CONTAINER(node, struct job, node)->round == round)
            return PC_CONTAINER(node, struct job, node);
    return new_job(launch);
}

static void free_launch(struct launch *launch)
{
    for (struct pc_list *node; (node = pc_list_pop(&launch->jobs));)
        free_job(PC_CONTAINER(node, struct job, node));
    offer_close(&launch->offer);
    pc_list_remove(&launch->node);
    obituary_forget(launch);
    free(launch);
}

/* Without a lifeline we cannot tell that the member's pid is still its own. And a process that
 * was adopted is none of our business once it has finalized. */
static bool may_signal_member(const struct rank *rank)
{
    return rank->lifeline.active &&
           !(rank->launch->adopted && seat_of(rank)->state == PC_SEAT_FINALIZED);
}

static void signal_launch(struct launch *launch, int signal, bool both)
{
    for (struct rank *rank = launch->ranks; rank < launch->ranks + launch->size; rank++) {
        bool to_member = may_signal_member(rank);
        if (to_member)
            kill(rank->member, signal);
        if (rank->child && (both || !to_member))
            kill(rank->child, signal);
    }
}

void launches_signal(int signal, bool both)
{
    for (struct pc_list *node = launches.next; node != &launches; node = node->next)
        signal_launch(PC_CONTAINER(node, struct launch, node), signal, both);
}

/* Ends a launch that could not start, for the reason in pc_failure(). */
static void call_off(struct launch *launch, int status)
{
    if (launch->spawner)
        request_refuse(launch->spawner, pc_failure());
    else if (!launch->called_off)
        verdict_end(status, pc_failure());
    launch->spawner = NULL;
    launch->called_off = true;
    signal_launch(launch, SIGKILL, true);
}

static void check_attendance(struct launch *launch)
{
    if (launch->earliest && launch->earliest->rounds < launch->rounds && !launch->called_off &&
        !launch->managed)
        obituary_for_absence(launch->earliest);
}

static void judge(struct rank *rank)
{
    if (rank->launch->spawner) {
        obituary_for_spawn(rank);
        call_off(rank->launch, 1);
    } else if (!rank->launch->called_off) {
        obituary_for_rank(rank);
    }
}

/* A spawned rank 0 that had only sessions has never called its parents, who still wait at their
 * port. A call that hangs up ends that. Otherwise the port is closed by now. */
static void release_parents(const struct launch *launch)
{
    int link = pc_link_connect(launch->parent_port, SOCK_NONBLOCK);
    if (link >= 0)
        close(link);
}

/* The rank has neither child nor member left. This may free its launch. */
static void end_rank(struct rank *rank)
{
    struct launch *launch = rank->launch;
    judge(rank);
    if (launch->parent_port && rank->number == 0)
        release_parents(launch);
    if (!launch->earliest || rank->rounds < launch->earliest->rounds)
        launch->earliest = rank;
    check_attendance(launch);
    running--;
    if (--launch->running == 0)
        free_launch(launch);
}

static void drop_member(struct rank *rank)
{
    struct job *job = rank->job;
    struct pc_seat *seat = seat_of(rank);
    rank->state = atomic_load(&seat->state);
    rank->abort_status = seat->exit_status;
    if (rank->state == PC_SEAT_FINALIZED) /* which other jobs read as its clean end */
        atomic_store(&seat->state, PC_SEAT_EMPTY);
    warden_release_channel(rank);
    rank->member = 0;
    rank->job = NULL;
    watch_close(&rank->lifeline);
    if (++job->departed == rank->launch->size)
        free_job(job);
}

/* Its wrapper goes on, and may even hide that it failed. */
static void member_ended(struct rank *rank)
{
    drop_member(rank);
    if (rank->state != PC_SEAT_FINALIZED)
        judge(rank);
}

static void lifeline_closed(struct watch *watch)
{
    struct rank *rank = PC_CONTAINER(watch, struct rank, lifeline);
    member_ended(rank);
    if (!rank->child)
        end_rank(rank);
}

static bool member_lives(const struct rank *rank)
{
    struct pollfd probe = {.fd = rank->lifeline.fd};
    return poll(&probe, 1, 0) == 0 && kill(rank->member, 0) == 0;
}

void launch_reaped(pid_t child, int wait_status)
{
    struct rank *rank = pc_map_get(&ranks_by_child, (uint64_t)child);
    if (!rank)
        return;
    pc_map_remove(&ranks_by_child, (uint64_t)child);
    rank->child = 0;
    rank->wait_status = wait_status;
    /* A wrapper that succeeds may leave its member running in the background. */
    if (rank->member && !wait_status && rank->lifeline.active && member_lives(rank))
        return;
    if (rank->member)
        drop_member(rank);
    end_rank(rank);
}

/* Returns the member's end of a new lifeline, or -1. If it is deadly, the kernel kills the member
 * when our end closes, however the supervisor dies. */
static int tie_lifeline(struct rank *rank, bool deadly)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    if (deadly && !descriptor_is_spare(ends[1])) {
        close(ends[0]);
        close(ends[1]);
        return -1;
    }
    if (deadly && fcntl(ends[0], F_SETOWN, rank->member) == 0 &&
        fcntl(ends[0], F_SETSIG, SIGKILL) == 0)
        fcntl(ends[0], F_SETFL, O_ASYNC);
    rank->lifeline = (struct watch){.fd = ends[1], .ready = lifeline_closed};
    watch_start(&rank->lifeline, 0);
    return ends[0];
}

static void admit(struct rank *rank, struct job *job, struct request *request,
                  struct pc_note answer)
{
    rank->member = request->peer;
    rank->job = job;
    rank->rounds++;
    job->arrived++;
    int lifeline = rank->member == rank->child ? -1 : tie_lifeline(rank, !rank->launch->adopted);
    if (lifeline >= 0)
        answer.files[answer.file_count++] = lifeline;
    answer.launcher = getpid();
    request_answer(request, answer);
    if (lifeline >= 0)
        close(lifeline);
}

static void serve_join(struct launch *launch, struct request *request)
{
    int number = request->note.rank;
    struct rank *rank = number >= 0 && number < launch->size ? &launch->ranks[number] : NULL;
    if (rank && rank->member && rank->member != request->peer && member_lives(rank)) {
        request_answer(request, (struct pc_note){.verb = PC_VERB_TAKEN});
        return;
    }
    if (!rank || !rank->child || request->peer <= 0) {
        request_refuse(request, "its rank has ended.");
        return;
    }
    if (rank->member)
        member_ended(rank);
    struct job *job = job_of_round(launch, rank->rounds);
    if (!job) {
        call_off(launch, 1);
        request_refuse(request, pc_failure());
        return;
    }
    admit(rank, job, request,
          (struct pc_note){.verb = PC_VERB_DONE,
                           .neighbours = job->neighbours,
                           .appnum = rank->appnum,
                           .key = job->round ? 0 : launch->parent_port,
                           .file_count = 1,
                           .files = {job->segment.fd}});
    check_attendance(launch);
    if (launch->spawner && job->arrived == launch->size) {
        request_answer(launch->spawner, (struct pc_note){.verb = PC_VERB_DONE});
        launch->spawner = NULL;
    }
}

static void adopt_rank(struct launch *launch, struct request *request)
{
    struct job *job = job_of_round(launch, 0);
    int number = request->note.rank;
    struct rank *rank = number >= 0 && number < launch->size ? &launch->ranks[number] : NULL;
    if (!rank || rank->rounds || !pc_segment_serves(job->segment.header, number)) {
        request_refuse(request, "this host has no such rank.");
    } else if (request->peer <= 0) {
        request_refuse(request, "mpiexec cannot see this process.");
        end_rank(rank);
    } else {
        if (request->note.file_count)
            warden_hold_channel(rank, request->note.files[--request->note.file_count]);
        admit(rank, job, request, (struct pc_note){.verb = PC_VERB_DONE, .key = launch->offer.key});
    }
}

static void serve(struct offer *offer, struct request *request)
{
    struct launch *launch = PC_CONTAINER(offer, struct launch, offer);
    if (request->note.verb == PC_VERB_JOIN)
        serve_join(launch, request);
    else if (request->note.verb == PC_VERB_ENROL && launch->managed)
        adopt_rank(launch, request);
    else if (request->note.verb == PC_VERB_SPAWN && request->note.file_count == 1)
        serve_spawn(request);
    else if (request->note.verb == PC_VERB_PUBLISH && request->note.file_count == 1)
        serve_publish(request);
    else
        request_refuse(request, "mpiexec does not know this request.");
}

static struct launch *new_launch(int size)
{
    static int count;
    struct launch *launch = pc_alloc(sizeof *launch + (size_t)size * sizeof(struct rank));
    launch->serial = count++;
    launch->size = size;
    launch->offer = (struct offer){.key = pc_link_new_key(), .file = -1, .serve = serve};
    pc_list_init(&launch->jobs);
    pc_list_append(&launches, &launch->node);
    for (int i = 0; i < size; i++)
        launch->ranks[i] =
            (struct rank){.launch = launch, .number = i, .lifeline.fd = -1, .channel.fd = -1};
    return launch;
}

static void enrol(struct launch *launch, const struct plan *plan, const pid_t *children)
{
    for (int appnum = 0, number = 0; appnum < plan->order.count; appnum++)
        for (int left = plan->order.programs[appnum].ranks; left && children[number];
             left--, number++) {
            struct rank *rank = &launch->ranks[number];
            rank->appnum = appnum;
            rank->child = children[number];
            pc_map_put(&ranks_by_child, (uint64_t)rank->child, rank);
            launch->running++;
            running++;
        }
}

void launch_start(const struct plan *plan, struct request *spawner)
{
    struct launch *launch = new_launch(plan->order.size);
    pid_t *children = pc_alloc_array((size_t)plan->order.size, sizeof *children);
    launch->spawner = spawner;
    launch->parent_port = spawner ? spawner->note.key : 0;
    int status = offer_open(&launch->offer)
                     ? start_ranks(plan, launch->offer.key, launch->serial, children)
                     : 1;
    enrol(launch, plan, children);
    free(children);
    if (status)
        call_off(launch, status);
    if (!launch->running)
        free_launch(launch);
}

void launch_adopt(struct request *request)
{
    struct pc_segment segment;
    struct pc_note *note = &request->note;
    int file = note->files[0];
    note->files[0] = note->files[--note->file_count];
    if (!pc_segment_open(&segment, file)) {
        request_refuse(request, pc_failure());
        return;
    }
    struct launch *launch = new_launch(segment.header->size);
    launch->adopted = true;
    launch->managed = note->verb == PC_VERB_ADOPT_HOST;
    if (!add_job(launch, segment) || !offer_open(&launch->offer)) {
        request_refuse(request, pc_failure());
        free_launch(launch);
        return;
    }
    running = launch->running = segment.header->local_size;
    adopt_rank(launch, request);
}
