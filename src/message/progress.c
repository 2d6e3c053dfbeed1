#include "message/progress.h"

#include "base/lane.h"
#include "message/patience.h"
#include "transport/shm/inlet.h"

/* So that one busy sender cannot hold back another for ever. */
enum { BUSY_POLLS_PER_GRANT = 4096 };

static struct pc_list hooks = PC_LIST_EMPTY(hooks);
static int hook_count;
static unsigned busy_polls;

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
    if (!moved || ++busy_polls % BUSY_POLLS_PER_GRANT == 0)
        pc_transport_grant();
    return moved;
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
    struct pc_patience patience = {0};
    bool stirred = true; /* this thread may have changed what a sleeping one waits for */
    uint32_t armed = 0;
    while (!holds(argument)) {
        if (pc_advance()) {
            patience = (struct pc_patience){0};
            stirred = true;
            armed = 0;
        } else if (stirred) {
            if (pc_unlikely(pc_lane.sleepers))
                pc_bell_wake(pc_lane.bell);
            stirred = false;
        } else if (pc_unlikely(armed)) {
            /* Both the condition and the rings have been looked at since the bell was armed. */
            sleep_on_bell(armed);
            patience = (struct pc_patience){0};
            armed = 0;
        } else if (!pc_idle(&patience)) {
            armed = pc_bell_arm(pc_lane.bell);
        }
    }
}

void pc_poll(void)
{
    if (!pc_advance())
        pc_idle_once();
}
