/* base/bell.h and bell.c, over the kernel's futex and membarrier. A bell is a word of memory. */

mtype = {
    wake_ups_are_not_counted, unregistered_ringer_does_not_fence, owner_omits_membarrier
}

#define ARMED 1
#define OWNER_PAYS 2
#define FLAGS 3
#define ONE_WAKE_UP (FAULT(wake_ups_are_not_counted) -> 0 : 4)

bool is_registered[THREADS]; /* for membarrier: pc_bell_quiet_flags */
byte asleep_on[THREADS];

/* The kernel may refuse any process, and a crowded one does not ask. */
inline pc_bell_offer_to_pay(bell)
{
    if
    :: d_step { is_registered[me] = true; memory[bell] = memory[bell] | OWNER_PAYS }
    :: skip
    fi
}

#define pc_bell_is_quiet(bell) \
    ((is_registered[me] || FAULT(unregistered_ringer_does_not_fence)) && \
     (load(bell) & FLAGS) == OWNER_PAYS)

#define passes_barrier(thread) \
    (thread >= THREADS || !is_registered[thread % THREADS] || buffers[thread % THREADS].count == 0)

inline pc_bell_barrier(bell)
{
    pc_fence();
    if
    :: (load(bell) & OWNER_PAYS) && !FAULT(owner_omits_membarrier) ->
        passes_barrier(0);
        passes_barrier(1);
        passes_barrier(2)
    :: else
    fi
}

/* The caller has a byte `word` and a bool `won`. */
inline pc_bell_wake(bell)
{
    word = load(bell);
    if
    :: word & ARMED -> compare_exchange(bell, word, word - ARMED + ONE_WAKE_UP, won)
    :: else
    fi;
    d_step {
        for (word : 0 .. THREADS - 1) {
            asleep_on[word] = (won && asleep_on[word] == bell -> 0 : asleep_on[word])
        }
        word = 0;
        won = false
    }
}

inline pc_bell_arm(bell, armed)
{
    d_step { drained; memory[bell] = memory[bell] | ARMED; armed = memory[bell] }
    pc_bell_barrier(bell)
}

/* No time limit: pc_sleep would only go back to sleep. */
inline pc_bell_sleep(bell, armed)
{
    asleep_on[me] = (load(bell) == armed -> bell : 0);
    asleep_on[me] == 0
}
