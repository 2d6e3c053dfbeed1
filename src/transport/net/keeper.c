#include "transport/net/keeper.h"

#include "base/error.h"
#include "base/thread.h"
#include "transport/net/arrival.h"
#include "transport/net/vigil.h"

#include <poll.h>
#include <sys/eventfd.h>

/* In milliseconds. */
enum { BETWEEN_LOOKS = 10, BETWEEN_BEATS = 100, BETWEEN_RETRIES = 1 };

/* After this many retries in a row, a stalled wire is unlikely to move soon. */
enum { QUICK_RETRIES = 1000, REAPS_PER_ROUND = 64 };

struct pc_keeper pc_keeper = {.lock = PTHREAD_MUTEX_INITIALIZER};

static pthread_t thread;
static int alarm_clock = -1; /* an eventfd */
static atomic_bool must_stop, is_on_duty;
static atomic_int sleepers;

void pc_keeper_nudge(void)
{
    if (is_on_duty)
        eventfd_write(alarm_clock, 1);
}

void pc_net_sleep_begins(void)
{
    if (alarm_clock >= 0) /* or else the network has yet to start */
        pc_keeper_resume();
    sleepers++;
    eventfd_write(alarm_clock, 1);
}

void pc_net_sleep_ends(void)
{
    sleepers--;
}

static bool lane_is_back(void)
{
    return pc_keeper.lane_has_polled && !sleepers;
}

/* Returns how long the keeper may then wait. */
static int serve(void)
{
    static int retries;
    int reaps = 0;
    pc_vigil_beat();
    while (reaps < REAPS_PER_ROUND && !lane_is_back() && pc_arrivals_reap())
        reaps++;
    if (lane_is_back())
        return 0;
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
        is_on_duty = !atomic_exchange(&pc_keeper.lane_has_polled, false) || sleepers;
        if (is_on_duty) {
            pc_net_lock();
            milliseconds = serve();
            pc_net_unlock();
            wakers[1].fd = pc_fabric_limits.descriptor;
        } else {
            pc_keeper.beat_is_due = true;
        }
        eventfd_t rings;
        if (poll(wakers, 2, milliseconds) > 0 && wakers[0].revents)
            eventfd_read(alarm_clock, &rings);
    }
    return unused;
}

static bool start_thread(void)
{
    if (alarm_clock < 0 && (alarm_clock = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return pc_fail(false, "eventfd: %m.");
    must_stop = false;
    pc_keeper.is_running = pc_thread_start(&thread, keep, NULL);
    return pc_keeper.is_running;
}

bool pc_keeper_start(void)
{
    pc_net_lock();
    bool is_running = pc_keeper.is_running || start_thread();
    pc_net_unlock();
    return is_running;
}

void pc_keeper_stop(void)
{
    if (!pc_keeper.is_running)
        return;
    must_stop = true;
    eventfd_write(alarm_clock, 1);
    pc_thread_join(thread);
    pc_keeper.is_running = false;
}
