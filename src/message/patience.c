#include "message/patience.h"

#include "base/clock.h"
#include "base/lane.h"
#include "base/settings.h"
#include "job/job.h"

#include <sched.h>

enum { POLLS_PER_LOOK = 256 /* at the clock */, TESTS_PER_YIELD = 4096, TURNS_BEFORE_MOVING = 16 };

/* These come with no pause between them: a quick answer is worth more than the power. */
enum { EAGER_POLLS = 64, POLLS_PER_MOMENT = 2048 };

/* In nanoseconds. */
enum {
    BETWEEN_YIELDS = 40000,
    ANOTHER_RAN = 3000, /* a yield that took longer than this */
    ANOTHER_KEPT_THE_CORE = 1000000,
    YIELDS_STAY_COSTLY = 16000000,
    BEARABLE_LOSS = 8000000,
    BETWEEN_MOVES = 20000000,
};

enum { AWAY_PER_WORKED = 8, MOST_DOUBLINGS = 4 };

static struct pc_turns lane_turns;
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

/* Ranks wait for different numbers of turns, or both of a pair would move. */
static void consider_moving(int64_t now)
{
    if (!pc_self.crowded && lane_turns.shared > TURNS_BEFORE_MOVING * (1U + pc_self.rank % 8U) &&
        now - last_move > BETWEEN_MOVES) {
        move_to_another_core();
        last_move = now;
        lane_turns.shared = 0;
    }
}

void pc_turns_reckon(struct pc_turns *turns, int64_t now, int64_t away, int64_t worked)
{
    /* The lane's threads share their turns, but each has a clock of its own. */
    int64_t worked_since = pc_max(worked - turns->worked, 0);
    turns->lost = pc_max(turns->lost - AWAY_PER_WORKED * worked_since, 0);
    if (!turns->lost)
        turns->doublings = 0;
    turns->lost += away;
    turns->worked = worked;
    if (turns->lost <= BEARABLE_LOSS)
        return;
    turns->costly_until = now + ((int64_t)YIELDS_STAY_COSTLY << turns->doublings);
    turns->doublings += turns->doublings < MOST_DOUBLINGS;
    turns->lost = BEARABLE_LOSS;
    turns->worked = 0;
}

/* Returns the time at which it has the core again. */
static int64_t yield_and_learn(struct pc_turns *turns, int64_t now, bool crowded)
{
    if (crowded && !turns->worked)
        turns->worked = pc_nanoseconds_worked();
    if (turns == &lane_turns)
        yield();
    else
        sched_yield();
    int64_t back = pc_nanoseconds(), away = back - now;
    turns->shared = away > ANOTHER_RAN && away < ANOTHER_KEPT_THE_CORE ? turns->shared + 1 : 0;
    if (away >= ANOTHER_KEPT_THE_CORE && crowded)
        pc_turns_reckon(turns, back, away, pc_nanoseconds_worked());
    else if (away >= ANOTHER_KEPT_THE_CORE)
        turns->costly_until = back + YIELDS_STAY_COSTLY;
    if (turns == &lane_turns)
        consider_moving(back);
    return back;
}

PC_INLINE bool idle(struct pc_patience *patience, struct pc_turns *turns, bool polite, bool crowded)
{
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
    if (now < turns->costly_until) {
        turns->shared = 0;
        return false;
    }
    patience->yielded = yield_and_learn(turns, now, crowded);
    return true;
}

static bool lane_is_polite(void)
{
    return pc_self.crowded || lane_turns.shared || pc_lane_is_wanted();
}

int pc_polls_in_a_moment(void)
{
    return lane_is_polite() ? 1 : POLLS_PER_MOMENT;
}

bool pc_idle(struct pc_patience *patience)
{
    return idle(patience, &lane_turns, lane_is_polite(), pc_self.crowded);
}

bool pc_idle_apart(struct pc_patience *patience, struct pc_turns *turns, bool crowded)
{
    return idle(patience, turns, crowded || turns->shared, crowded);
}

void pc_idle_once(void)
{
    static unsigned tests;
    if (pc_self.crowded || pc_lane_is_wanted() || ++tests % TESTS_PER_YIELD == 0)
        yield();
}
