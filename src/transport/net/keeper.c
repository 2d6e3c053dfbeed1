#include "transport/net/keeper.h"

#include "base/error.h"
#include "base/lane.h"
#include "base/thread.h"
#include "transport/net/arrival.h"
#include "transport/net/vigil.h"

#include <poll.h>
#include <sys/eventfd.h>

/* In milliseconds. */
enum { BETWEEN_LOOKS = 10, BETWEEN_BEATS = 100, BETWEEN_RETRIES = 1 };

/* After this many retries in a row, a stalled wire is unlikely to move soon. */
enum { QUICK_RETRIES = 1000, REAPS_PER_ROUND = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t thread;
static bool is_running;
static int alarm_clock = -1; /* an eventfd */

static atomic_bool must_stop, has_news, beat_is_due, lane_has_polled, is_on_duty;
static atomic_int sleepers;

void pc_net_lock(void)
{
    pthread_mutex_lock(&lock);
}

void pc_net_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void pc_keeper_announce(void)
{
    atomic_store_explicit(&has_news, true, memory_order_relaxed);
    pc_bell_ring(pc_lane.bell);
}

bool pc_keeper_has_news(void)
{
    return atomic_load_explicit(&has_news, memory_order_relaxed);
}

void pc_keeper_clear_news(void)
{
    atomic_store_explicit(&has_news, false, memory_order_relaxed);
}

void pc_keeper_nudge(void)
{
    if (is_on_duty)
        eventfd_write(alarm_clock, 1);
}

void pc_net_sleep_begins(void)
{
    sleepers++;
    eventfd_write(alarm_clock, 1);
}

void pc_net_sleep_ends(void)
{
    sleepers--;
}

void pc_keeper_stand_in(void)
{
    atomic_store_explicit(&lane_has_polled, true, memory_order_relaxed);
    pc_arrivals_reap();
    if (pc_unlikely(atomic_load_explicit(&beat_is_due, memory_order_relaxed))) {
        beat_is_due = false;
        pc_vigil_beat();
    }
}

/* Returns how long the keeper may then wait. */
static int serve(void)
{
    static int retries;
    int reaps = 0;
    pc_vigil_beat();
    while (reaps < REAPS_PER_ROUND && pc_arrivals_reap())
        reaps++;
    retries = pc_wires_are_stalled() && !reaps ? retries + (retries < QUICK_RETRIES) : 0;
    if (reaps == REAPS_PER_ROUND || !pc_fabric_may_wait())
        return reaps ? 0 : BETWEEN_RETRIES;
    if (pc_wires_are_stalled())
        return retries < QUICK_RETRIES ? BETWEEN_RETRIES : BETWEEN_LOOKS;
    return BETWEEN_BEATS;
}

static void *keep(void *unused)
{
    while (!must_stop) {
        struct pollfd wakers[] = {{alarm_clock, POLLIN, 0}, {-1, POLLIN, 0}};
        int milliseconds = BETWEEN_LOOKS;
        is_on_duty = !atomic_exchange(&lane_has_polled, false) || sleepers;
        if (is_on_duty) {
            pc_net_lock();
            milliseconds = serve();
            pc_net_unlock();
            wakers[1].fd = pc_fabric_limits.descriptor;
        } else {
            beat_is_due = true;
        }
        eventfd_t rings;
        if (poll(wakers, 2, milliseconds) > 0 && wakers[0].revents)
            eventfd_read(alarm_clock, &rings);
    }
    return unused;
}

bool pc_keeper_start(void)
{
    if (pc_likely(is_running))
        return true;
    if (alarm_clock < 0 && (alarm_clock = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return pc_fail(false, "eventfd: %m.");
    must_stop = false;
    is_running = pc_thread_start(&thread, keep, NULL);
    return is_running;
}

void pc_keeper_stop(void)
{
    if (!is_running)
        return;
    must_stop = true;
    eventfd_write(alarm_clock, 1);
    pc_thread_join(thread);
    is_running = false;
}
