/* The vigil for lost peers.
 *
 * A wire is watched while its peer owes an acknowledgement or bulk bytes. In a job on several
 * hosts each rank also watches the next, so that any loss is noticed, at a constant cost per rank.
 * A silent peer is asked for a frame, which its keeper sends whatever the rank is doing.
 * The caller holds the network's lock.
 */
#pragma once

#include "transport/net/wire.h"

/* Between these two, the loss of a peer ends the job. */
void pc_vigil_begin(void);
void pc_vigil_end(void);

/* Brings the vigil in line with what the peer owes. A beat does that for a debt that is paid. */
void pc_vigil_review(struct pc_wire *wire);

/* After the peer may have come to owe something. */
static inline void pc_vigil_expect(struct pc_wire *wire)
{
    if (pc_unlikely(!wire->is_work))
        pc_vigil_review(wire);
}

static inline void pc_vigil_sign_of_life(struct pc_wire *wire)
{
    if (pc_likely(!wire->failure))
        wire->silence = wire->asked_at = 0;
}

void pc_vigil_failure(struct pc_wire *wire, const char *why);

/* Call it several times a second. */
void pc_vigil_beat(void);

/* Whether no peer owes anything. */
bool pc_vigil_is_settled(void);

void pc_vigil_ask_all(void);
void pc_vigil_say_goodbye(void);
