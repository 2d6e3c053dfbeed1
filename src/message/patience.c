#include "message/patience.h"

#include "base/clock.h"
#include "base/lane.h"
#include "base/settings.h"
#include "job/job.h"

#include <sched.h>

enum { POLLS_PER_LOOK = 256 /* at the clock */, TESTS_PER_YIELD = 4096, TURNS_BEFORE_MOVING = 16 };

/* These come with no pause between them: a quick answer is worth more than the power. */
enum { EAGER_POLLS = 64 };

/* In nanoseconds. */
enum {
    BETWEEN_YIELDS = 40000,
    ANOTHER_RAN = 3000, /* a yield that took longer than this */
    ANOTHER_KEPT_THE_CORE = 1000000,
    YIELDS_STAY_COSTLY = 16000000,
    BETWEEN_MOVES = 20000000,
};

/* Yields in a row during which someone else took a short turn on this core. */
static unsigned shared_turns;

/* Until then, a yield may hand the core to someone who keeps it. A sleeper, unlike a yielder,
 * gets it back as soon as it is woken. */
static int64_t yields_are_costly_until;

static int64_t last_move;

static void yield(void)
{
    pc_unlock_quietly();
    sched_yield();
    pc_lock();
}

/* The scheduler can leave two ranks that take turns on one core while another core idles. This
 * sends the thread to some other core that it may use, and leaves its affinity as it was. */
static void move_to_another_core(void)
{
    cpu_set_t allowed, others;
    int cpu = sched_getcpu();
    if (cpu < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        return;
    others = allowed;
    CPU_CLR(cpu, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

static void learn(int64_t away, int64_t now)
{
    shared_turns = away > ANOTHER_RAN && away < ANOTHER_KEPT_THE_CORE ? shared_turns + 1 : 0;
    if (away >= ANOTHER_KEPT_THE_CORE)
        yields_are_costly_until = now + YIELDS_STAY_COSTLY;
    /* Ranks wait for different numbers of turns, or both of a pair would move. */
    if (!pc_self.crowded && shared_turns > TURNS_BEFORE_MOVING * (1U + pc_self.rank % 8U) &&
        now - last_move > BETWEEN_MOVES) {
        move_to_another_core();
        last_move = now;
        shared_turns = 0;
    }
}

bool pc_idle(struct pc_patience *patience)
{
    bool polite = pc_self.crowded || shared_turns || pc_lane_is_wanted();
    if (!polite && ++patience->polls % POLLS_PER_LOOK) {
        if (patience->polls > EAGER_POLLS)
            pc_relax();
        return true;
    }
    int64_t now = pc_nanoseconds();
    if (!patience->since)
        patience->since = patience->yielded = now;
    if (now - patience->since >= pc_setting(PC_SETTING_SPIN_MICROSECONDS) * 1000)
        return false;
    if (!polite && now - patience->yielded < BETWEEN_YIELDS)
        return true;
    if (now < yields_are_costly_until) {
        shared_turns = 0;
        return false;
    }
    yield();
    patience->yielded = pc_nanoseconds();
    learn(patience->yielded - now, patience->yielded);
    return true;
}

void pc_idle_once(void)
{
    static unsigned tests;
    if (pc_self.crowded || pc_lane_is_wanted() || ++tests % TESTS_PER_YIELD == 0)
        yield();
}
