#include "base/bell.h"

#include "base/error.h"

#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { ONE_WAKE_UP = PC_BELL_FLAGS + 1 };

uint32_t pc_bell_quiet_flags = UINT32_MAX;

static bool membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

void pc_bell_offer_to_pay(struct pc_bell *bell)
{
    if (!membarrier(MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED))
        return;
    pc_bell_quiet_flags = PC_BELL_OWNER_PAYS;
    atomic_fetch_or(&bell->word, PC_BELL_OWNER_PAYS);
}

void pc_fence(void)
{
#ifdef __SANITIZE_THREAD__
    /* GCC's ThreadSanitizer refuses fences. */
    static atomic_int word;
    atomic_fetch_add(&word, 1);
#else
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

void pc_bell_wake(struct pc_bell *bell)
{
    uint32_t word = atomic_load(&bell->word);
    /* If the exchange fails, another ringer has made it, and does the waking. */
    if ((word & PC_BELL_ARMED) &&
        atomic_compare_exchange_strong(&bell->word, &word, word - PC_BELL_ARMED + ONE_WAKE_UP))
        syscall(SYS_futex, &bell->word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void pc_bell_barrier(struct pc_bell *bell)
{
    pc_fence();
    if ((atomic_load(&bell->word) & PC_BELL_OWNER_PAYS) &&
        !membarrier(MEMBARRIER_CMD_GLOBAL_EXPEDITED))
        pc_die("the kernel granted membarrier at start-up and now refuses it: %m");
}

uint32_t pc_bell_arm(struct pc_bell *bell)
{
    uint32_t armed = atomic_fetch_or(&bell->word, PC_BELL_ARMED) | PC_BELL_ARMED;
    pc_bell_barrier(bell);
    return armed;
}

void pc_bell_sleep(struct pc_bell *bell, uint32_t armed)
{
    syscall(SYS_futex, &bell->word, FUTEX_WAIT, armed, NULL, NULL, 0);
}

bool pc_bell_sleep_for(struct pc_bell *bell, uint32_t armed, int milliseconds)
{
    struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    syscall(SYS_futex, &bell->word, FUTEX_WAIT, armed, &limit, NULL, 0);
    return atomic_load(&bell->word) != armed;
}
