#include "message/testimony.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"
#include "job/report.h"
#include "job/site.h"
#include "job/spread.h"
#include "message/exchange.h"
#include "message/inbox.h"
#include "message/sender.h"

#include <ctype.h>

enum { PATIENCE_MILLISECONDS = 200 };

/* What is being written: first the messages that some call awaits, then the others. */
struct gathering {
    struct pc_statement *statement;
    bool awaited;
    uint32_t pass; /* with which the awaited requests are marked */
};

void (*pc_add_remarks)(struct pc_statement *statement);

static struct pc_list waiters = PC_LIST_EMPTY(waiters);

static void copy_printable(char to[PC_STATED_NAME], const char *from)
{
    snprintf(to, PC_STATED_NAME, "%s", from);
    for (; *to; to++)
        *to = iscntrl((unsigned char)*to) ? '?' : *to;
}

void pc_state_name(char name[PC_STATED_NAME], const struct pc_entity *entity)
{
    if (entity->name && *entity->name)
        copy_printable(name, entity->name);
    else
        snprintf(name, PC_STATED_NAME, "%s 0x%x", pc_kind_noun(entity->object.kind),
                 entity->object.handle);
}

static struct pc_entity *subject_of(const struct pc_waiter *waiter)
{
    static const enum pc_kind kinds[] = {PC_KIND_COMM, PC_KIND_WIN, PC_KIND_FILE};
    struct pc_entity *subject = NULL;
    for (size_t i = 0; i < PC_COUNT_OF(kinds) && !subject; i++)
        subject = pc_object_find(kinds[i], waiter->call.subject);
    for (int i = 0; waiter->awaited && i < waiter->awaited->count && !subject; i++) {
        const struct pc_request *request = waiter->awaited->requests[i];
        if (request && request->state == PC_REQUEST_ACTIVE && request->subject &&
            request->subject->object.users)
            subject = request->subject;
    }
    return subject;
}

static void state_message(struct pc_statement *statement, enum pc_stated_kind kind,
                          const struct pc_route *route, bool awaited)
{
    if (route->channel != PC_CHANNEL_USER || statement->counts[kind] == PC_STATED_MESSAGES ||
        route->rank >= route->comm->target->size)
        return;
    int process =
        route->rank < 0 ? PC_STATED_ANY : pc_group_process(route->comm->target, route->rank);
    struct pc_stated_message *message = &statement->messages[kind][statement->counts[kind]++];
    *message =
        (struct pc_stated_message){.peer = process < pc_self.size ? process : PC_STATED_OUTSIDER,
                                   .tag = route->tag < 0 ? PC_STATED_ANY : route->tag,
                                   .peer_in_comm = route->rank,
                                   .context = route->comm->context,
                                   .awaited = awaited,
                                   .unbuffered = route->stamp & PC_STAMP_UNBUFFERED};
    pc_state_name(message->comm, &route->comm->entity);
}

/* `request` is NULL for a message that nobody has received. */
static void gather(void *argument, const struct pc_route *route, const struct pc_request *request,
                   bool is_send)
{
    const struct gathering *gathering = argument;
    const struct pc_request *whole = request ? pc_exchange_of(request) : NULL;
    enum pc_stated_kind kind = !request  ? PC_STATED_UNRECEIVED
                               : is_send ? PC_STATED_SEND
                                         : PC_STATED_RECEIVE;
    if ((whole && whole->pass == gathering->pass) == gathering->awaited)
        state_message(gathering->statement, kind, route, gathering->awaited);
}

static void mark_awaited(uint32_t pass)
{
    for (struct pc_list *node = waiters.next; node != &waiters; node = node->next) {
        const struct pc_awaited *awaited = PC_CONTAINER(node, struct pc_waiter, node)->awaited;
        for (int i = 0; awaited && i < awaited->count; i++)
            if (awaited->requests[i])
                awaited->requests[i]->pass = pass;
    }
}

static void state_messages(struct pc_statement *statement)
{
    uint32_t pass = pc_request_new_pass();
    mark_awaited(pass);
    for (int awaited = 1; awaited >= 0; awaited--) {
        pc_inboxes_visit(gather, &(struct gathering){statement, awaited, pass});
        pc_sends_visit(gather, &(struct gathering){statement, awaited, pass});
    }
}

static void state_call(struct pc_statement *statement, const struct pc_waiter *waiter)
{
    if (waiter->awaited && waiter->awaited->probe)
        state_message(statement, PC_STATED_RECEIVE, waiter->awaited->probe, true);
    if (statement->call_count == PC_STATED_CALLS)
        return;
    struct pc_stated_call *call = &statement->calls[statement->call_count++];
    const struct pc_entity *subject = subject_of(waiter);
    copy_printable(call->name, waiter->call.name ? waiter->call.name : "MPI");
    if (subject)
        pc_state_name(call->subject, subject);
    pc_site_of(&call->site, waiter->call.caller);
}

static void add_partner(struct pc_statement *statement, int process)
{
    if (process >= 0 && process < pc_min(pc_self.size, PC_STATED_RANKS))
        statement->partners[process / 8] |= (uint8_t)(1 << process % 8);
}

static void add_partners(struct pc_statement *statement, const struct pc_group *group)
{
    for (int rank = 0; rank < group->size; rank++)
        add_partner(statement, pc_group_process(group, rank));
}

/* A call on a communicator or file that waits, but not for a message, is collective. */
static void state_partners(struct pc_statement *statement, const struct pc_waiter *waiter)
{
    bool is_finalize = strcmp(statement->calls[0].name, "MPI_Finalize") == 0;
    const struct pc_comm *comm =
        pc_object_find(PC_KIND_COMM, is_finalize ? PC_COMM_WORLD : waiter->call.subject);
    for (int kind = PC_STATED_RECEIVE; kind <= PC_STATED_SEND; kind++)
        if (statement->counts[kind] && statement->messages[kind][0].awaited)
            return;
    const struct pc_entity *file = pc_object_find(PC_KIND_FILE, waiter->call.subject);
    const int *partner = waiter->awaited ? waiter->awaited->partner : NULL;
    if (partner) {
        add_partner(statement, *partner);
    } else if (comm) {
        add_partners(statement, comm->local);
        add_partners(statement, comm->target);
    } else if (file && file->members) {
        add_partners(statement, file->members);
    }
}

/* Returns NULL if there is no memory for it. */
static struct pc_statement *testify(void)
{
    static struct pc_statement *statement;
    struct pc_segment *segment = &pc_self.job->segment;
    if (!statement) {
        uint64_t offset = pc_segment_claim(segment, sizeof *statement);
        if (!offset || !(statement = pc_segment_map(segment, offset, sizeof *statement)))
            return NULL;
        pc_self.seat->statement = offset;
    }
    memset(statement, 0, sizeof *statement);
    for (struct pc_list *node = waiters.next; node != &waiters; node = node->next)
        state_call(statement, PC_CONTAINER(node, struct pc_waiter, node));
    state_messages(statement);
    if (pc_add_remarks)
        pc_add_remarks(statement);
    state_partners(statement, PC_CONTAINER(waiters.next, struct pc_waiter, node));
    return statement;
}

void pc_testify_on_request(struct pc_waiter *waiter)
{
    waiter->call.caller = pc_caller_past_bindings(waiter->call.caller);
    pc_list_append(&waiters, &waiter->node);
    if (testify())
        atomic_store(&pc_self.seat->asked, false);
    pc_list_remove(&waiter->node);
}

static bool only_a_rank_can_wake(void)
{
    return !pc_outside_work_is_pending() && pc_list_is_empty(&pc_other_jobs) &&
           (!pc_lane_is_locking() || pc_user_thread_count() == pc_lane.sleepers);
}

/* A thread that has been woken still counts as a sleeper until it gets to run. */
static bool all_sleep_on(uint32_t armed)
{
    for (struct pc_list *node = waiters.next; node != &waiters; node = node->next)
        if (PC_CONTAINER(node, struct pc_waiter, node)->armed != armed)
            return false;
    return atomic_load(&pc_lane.bell->word) == armed;
}

static _Noreturn void report_lone_deadlock(const struct pc_statement *statement)
{
    char text[1800] = "";
    FILE *out = fmemopen(text, sizeof text - 1, "w");
    if (out) {
        pc_report_waits(out, &(struct pc_witness){.statement = statement}, 1, NULL);
        fclose(out);
    }
    pc_die(PC_DEADLOCK_HEADLINE "%s", text);
}

static void consider_being_stuck(struct pc_waiter *waiter, uint32_t armed)
{
    waiter->call.caller = pc_caller_past_bindings(waiter->call.caller);
    if (atomic_load(&pc_self.seat->stuck_at) == armed || !only_a_rank_can_wake())
        return;
    /* Outside work rings before it ends, so this look comes after the one above. */
    if (!all_sleep_on(armed))
        return;
    const struct pc_statement *statement = testify();
    if (statement && !pc_self.launch && pc_self.size == 1)
        report_lone_deadlock(statement);
    if (statement)
        atomic_store(&pc_self.seat->stuck_at, armed);
}

void pc_sleep(struct pc_waiter *waiter, uint32_t armed)
{
    pc_list_append(&waiters, &waiter->node);
    waiter->armed = armed;
    pc_lane.sleepers++;
    if (pc_spread.networked)
        pc_net_sleep_begins();
    for (;;) {
        pc_unlock_quietly();
        bool rang = pc_bell_sleep_for(pc_lane.bell, armed, PATIENCE_MILLISECONDS);
        pc_lock();
        if (rang)
            break;
        consider_being_stuck(waiter, armed);
    }
    if (pc_spread.networked)
        pc_net_sleep_ends();
    pc_lane.sleepers--;
    pc_list_remove(&waiter->node);
}
