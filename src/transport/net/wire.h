/* A wire: the state of the traffic with one remote process, and the sending half of it.
 *
 * All but `inlet`, which is the lane's, is under the network's lock, and so is every function here.
 * The provider connects when the first frame is to go. Whoever speaks first looks the other's
 * address up, and sends its own.
 */
#pragma once

#include "base/map.h"
#include "transport/inlet.h"
#include "transport/net/buffer.h"

/* Who last said goodbye, unless a packet or an aside has passed since. Either end may have exited
 * after that, or may start another session. */
enum pc_parting { PC_TOGETHER, PC_WE_PARTED, PC_THEY_PARTED };

struct pc_wire {
    struct pc_inlet inlet;
    int process;
    bool is_neighbour;   /* it is not remote, only watched */
    struct pc_list node; /* among all wires */

    bool has_address, is_introduced;
    uint64_t address;
    struct pc_list queue;        /* of operations that the provider has yet to take */
    struct pc_list stalled;      /* among the wires whose queues are being tried again */
    uint32_t sent, acknowledged; /* numbered frames */
    uint32_t sent_by_last_payload;
    uint32_t spent;  /* the cost of the packets sent */
    uint32_t credit; /* and of those that the peer has written off */

    /* arrival.c's. */
    uint32_t received; /* numbered frames, in order */
    uint32_t arrived_cost, delivered_cost, credit_given, credit_told;
    struct pc_map early;  /* frames that have overtaken another, by number */
    struct pc_map offers; /* that stand, by ticket */

    /* vigil.c's. */
    struct pc_list watched;
    int transfers; /* of bulk bytes, under way */
    bool is_work;  /* it counts as outside work */
    enum pc_parting parting;
    int silence, asked_at; /* milliseconds since the last sign of life */
    char *failure;         /* why it broke, or NULL */
};

PC_GLOBAL struct pc_list pc_wires, pc_stalled_wires;

PC_GLOBAL struct pc_card pc_own_card;

struct pc_wire *pc_wire_of(int process);
void pc_wire_take_card(struct pc_wire *wire, const struct pc_card *card);

/* Asks the directory, if the address is not known. The launcher may be slow, so it lets go of the
 * lock meanwhile. A wire that is sent on without an address stalls. */
void pc_wire_look_up(struct pc_wire *wire);

/* A frame for this wire, whose ticket, kind, label and payload the caller may then fill in. */
struct pc_operation *pc_wire_new_frame(struct pc_wire *wire, enum pc_frame_type type,
                                       size_t payload);

/* Takes over a frame, or bulk bytes. What the provider cannot take now waits in the queue. */
void pc_wire_send(struct pc_operation *operation);

/* Sends a frame that is only a header. */
void pc_wire_signal(struct pc_wire *wire, enum pc_frame_type type);

/* Only while some are stalled. It looks up the addresses that they lack. */
void pc_wires_retry(void);

static inline bool pc_wires_are_stalled(void)
{
    return !pc_list_is_empty(&pc_stalled_wires);
}
