#include "message/progress.h"

#include "base/lane.h"
#include "message/patience.h"
#include "message/testimony.h"
#include "message/tracing.h"
#include "transport/shm/foresight.h"
#include "transport/shm/inlet.h"

/* So that one busy sender cannot hold back another for ever. */
enum { BUSY_POLLS_PER_GRANT = 4096 };

static struct pc_list hooks = PC_LIST_EMPTY(hooks);
static int hook_count;
static unsigned busy_polls;

/* In one word, so that a wait finds with one test that it has neither to do. */
enum { DUTY_ANSWER = 1, DUTY_TIME_WAITS = 2 };
static unsigned duties;

static bool is_enabled(const struct pc_hook *hook)
{
    return hook->node.next && !pc_list_is_empty(&hook->node);
}

void pc_hook_enable(struct pc_hook *hook)
{
    if (is_enabled(hook))
        return;
    pc_list_append(&hooks, &hook->node);
    hook_count++;
}

void pc_hook_disable(struct pc_hook *hook)
{
    if (!is_enabled(hook))
        return;
    pc_list_remove(&hook->node);
    hook_count--;
}

/* Rotates the list instead of walking it, because a hook may change it or unlock. */
PC_NOINLINE static bool run_hooks(void)
{
    bool moved = false;
    for (int left = hook_count; left > 0 && hook_count > 0; left--) {
        struct pc_list *node = pc_list_pop(&hooks);
        pc_list_append(&hooks, node);
        moved |= PC_CONTAINER(node, struct pc_hook, node)->advance();
    }
    return moved;
}

static void grant_now_and_then(void)
{
    if (pc_unlikely(++busy_polls % BUSY_POLLS_PER_GRANT == 0))
        pc_transport_grant();
}

PC_INLINE bool advance(bool may_pause)
{
    bool moved = pc_transport_poll(may_pause);
    if (hook_count)
        moved |= run_hooks();
    if (moved)
        grant_now_and_then();
    else
        pc_transport_grant();
    return moved;
}

bool pc_advance(void)
{
    return advance(false);
}

const struct pc_ring_slot *pc_peek_if_idle(void)
{
    if (pc_unlikely(hook_count || duties))
        return NULL;
    grant_now_and_then();
    return pc_transport_peek(pc_polls_in_a_moment());
}

/* A rank that is asked for a statement makes it in its next wait or test. */
static void note_question(void)
{
    duties |= DUTY_ANSWER;
}

void pc_progress_start(void)
{
    pc_transport_on_asked(note_question);
    if (pc_profile_is_on())
        duties |= DUTY_TIME_WAITS;
}

static void answer_if_asked(struct pc_waiter *waiter)
{
    if (duties & DUTY_ANSWER) {
        duties &= ~(unsigned)DUTY_ANSWER;
        pc_testify_on_request(waiter);
    }
}

/* Returns true if it has done the rest of the wait, in order to time it. */
PC_COLD static bool do_duties(bool (*holds)(void *), void *argument, struct pc_waiter *waiter)
{
    answer_if_asked(waiter);
    if (!(duties & DUTY_TIME_WAITS) || holds == pc_traced_wait_is_over)
        return false;
    struct pc_traced_wait traced = {holds, argument, waiter->awaited, pc_profile_wait_begins()};
    pc_lane.call = waiter->call;
    pc_wait_for(pc_traced_wait_is_over, &traced, waiter->awaited);
    return true;
}

void pc_wait_for(bool (*holds)(void *argument), void *argument, const struct pc_awaited *awaited)
{
    struct pc_waiter waiter;
    struct pc_patience patience = {0};
    bool stirred = true; /* this thread may have changed what a sleeping one waits for */
    bool moved = false;
    uint32_t armed = 0;
    waiter.call = pc_lane.call;
    waiter.awaited = awaited;
    while (!holds(argument)) {
        if (pc_unlikely(duties) && do_duties(holds, argument, &waiter))
            break;
        if (moved)
            pc_foresee_stream();
        moved = advance(true);
        if (moved) {
            patience = (struct pc_patience){0};
            stirred = true;
            armed = 0;
        } else if (stirred) {
            if (pc_unlikely(pc_lane.sleepers))
                pc_bell_wake(pc_lane.bell);
            stirred = false;
        } else if (pc_unlikely(armed)) {
            /* Both the condition and the rings have been looked at since the bell was armed. */
            pc_sleep(&waiter, armed);
            patience = (struct pc_patience){0};
            armed = 0;
        } else if (!pc_idle(&patience)) {
            armed = pc_bell_arm(pc_lane.bell);
        }
    }
    pc_lane.call = waiter.call;
}

void pc_wait_until(bool (*holds)(void *argument), void *argument)
{
    pc_wait_for(holds, argument, NULL);
}

void pc_poll_for(const struct pc_awaited *awaited)
{
    if (pc_unlikely(duties))
        answer_if_asked(&(struct pc_waiter){.call = pc_lane.call, .awaited = awaited});
    if (!pc_advance())
        pc_idle_once();
}

void pc_poll(void)
{
    pc_poll_for(NULL);
}
