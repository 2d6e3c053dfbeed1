#include "message/progress.h"

#include "base/clock.h"
#include "base/lane.h"
#include "base/settings.h"
#include "job/job.h"
#include "transport/shm/inlet.h"

#include <sched.h>

enum {
    POLLS_PER_LOOK = 256,   /* at the clock, while spinning */
    POLLS_PER_GRANT = 4096, /* so that one busy sender cannot hold back another for ever */

    /* In nanoseconds. A rank that seems to have its own core still offers it now and then, and
     * learns from how long that takes whether anyone else wants it. */
    BETWEEN_YIELDS = 40000,
    YIELD_RAN_ANOTHER = 3000,
    YIELD_LOST_A_TIME_SLICE = 1000000,
    TIME_SLICES_TO_REMEMBER = 16,
};

/* One thread's stay in the wait loop. */
struct patience {
    unsigned polls;       /* since anything last moved */
    int64_t since, yield; /* when it first looked at the clock, and last yielded */
    bool stirred;         /* it may have changed what a sleeping thread waits for */
};

static struct pc_list hooks = PC_LIST_EMPTY(hooks);
static int hook_count;
static unsigned busy_polls, empty_tests;

/* Another process takes short turns on this core. */
static bool core_is_shared;

/* Until then, a yield may hand the core to someone who keeps it. A sleeper, unlike a yielder,
 * gets it back as soon as it is woken. */
static int64_t yields_cost_until;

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

bool pc_advance(void)
{
    bool moved = pc_transport_poll();
    if (hook_count)
        moved |= run_hooks();
    if (!moved || ++busy_polls % POLLS_PER_GRANT == 0)
        pc_transport_grant();
    return moved;
}

static void yield(void)
{
    pc_unlock_quietly();
    sched_yield();
    pc_lock();
}

static void yield_and_learn(struct patience *patience, int64_t now)
{
    yield();
    patience->yield = pc_nanoseconds();
    int64_t took = patience->yield - now;
    core_is_shared = took > YIELD_RAN_ANOTHER && took < YIELD_LOST_A_TIME_SLICE;
    if (took >= YIELD_LOST_A_TIME_SLICE)
        yields_cost_until =
            patience->yield + (int64_t)TIME_SLICES_TO_REMEMBER * YIELD_LOST_A_TIME_SLICE;
}

/* Lets a little time pass. Returns false when it is time to sleep instead. */
static bool idle(struct patience *patience)
{
    bool polite = pc_self.crowded || core_is_shared || pc_lane_is_wanted();
    if (!polite && ++patience->polls % POLLS_PER_LOOK) {
        pc_relax();
        return true;
    }
    int64_t now = pc_nanoseconds();
    if (!patience->since)
        patience->since = patience->yield = now;
    if (now - patience->since >= pc_setting(PC_SETTING_SPIN_MICROSECONDS) * 1000)
        return false;
    if (!polite && now - patience->yield < BETWEEN_YIELDS)
        return true;
    if (now < yields_cost_until)
        return false;
    yield_and_learn(patience, now);
    return true;
}

static void sleep_on_bell(uint32_t armed)
{
    pc_lane.sleepers++;
    pc_unlock_quietly();
    pc_bell_sleep(pc_lane.bell, armed);
    pc_lock();
    pc_lane.sleepers--;
}

void pc_wait_until(bool (*holds)(void *argument), void *argument)
{
    struct patience patience = {.stirred = true};
    uint32_t armed = 0;
    while (!holds(argument)) {
        if (pc_advance()) {
            patience = (struct patience){.stirred = true};
            armed = 0;
        } else if (pc_unlikely(patience.stirred && pc_lane.sleepers)) {
            pc_bell_wake(pc_lane.bell);
            patience.stirred = false;
        } else if (pc_unlikely(armed)) {
            /* Both the condition and the rings have been looked at since the bell was armed. */
            sleep_on_bell(armed);
            patience = (struct patience){0};
            armed = 0;
        } else if (!idle(&patience)) {
            armed = pc_bell_arm(pc_lane.bell);
        }
    }
}

void pc_poll(void)
{
    if (pc_advance())
        return;
    if (pc_self.crowded || pc_lane_is_wanted() || ++empty_tests % (16 * POLLS_PER_LOOK) == 0)
        yield();
}
