/* An inlet is where one sender's packets come in, whichever transport carries them.
 *
 * It counts the memory that holds that sender's unmatched messages. Past an allowance, the
 * transport gives the sender no more credit, until this process has nothing else to do.
 */
#pragma once

#include "base/list.h"
#include "transport/packet.h"

enum { PC_INLET_ALLOWANCE = 1 << 20 };

struct pc_inlet {
    int64_t held, allowance;
    bool paused;
    bool is_remote;
    struct pc_list held_back;
    void (*give_credit)(struct pc_inlet *inlet); /* when its allowance has been raised */
};

PC_GLOBAL pc_packet_handler *pc_packet_handlers[PC_PACKET_KINDS];

void pc_inlet_init(struct pc_inlet *inlet, void (*give_credit)(struct pc_inlet *inlet));

/* From a handler that may have ended a wait: later packets may stay where they are until the next
 * poll, by when their receives may be posted. */
static inline void pc_inlet_pause(struct pc_inlet *inlet)
{
    inlet->paused = true;
}

/* `bytes` is negative when the memory is freed. */
static inline void pc_inlet_hold(struct pc_inlet *inlet, int64_t bytes)
{
    inlet->held += bytes;
    if (pc_unlikely(inlet->held + PC_INLET_ALLOWANCE < inlet->allowance))
        inlet->allowance = inlet->held + PC_INLET_ALLOWANCE;
}

void pc_inlet_hold_back(struct pc_inlet *inlet);

/* For a transport that is about to give credit. If it may not, `give_credit` is called later. */
static inline bool pc_inlet_may_give_credit(struct pc_inlet *inlet)
{
    if (pc_likely(inlet->held <= inlet->allowance))
        return true;
    pc_inlet_hold_back(inlet);
    return false;
}

/* Raises the allowance of the senders that are held back. Call it when there is nothing else to
 * do, since what this process waits for may be behind their unmatched messages. */
void pc_transport_grant(void);
