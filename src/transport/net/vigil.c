#include "transport/net/vigil.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "base/thread.h"
#include "job/job.h"
#include "job/spread.h"
#include "transport/net/keeper.h"

#include <limits.h>

/* In milliseconds. */
enum {
    FIRST_QUESTION = 100,
    BETWEEN_QUESTIONS = 1000,
    AFTER_A_FAILURE = 2000, /* the launcher may know why the peer ended, so it speaks first */
    AFTER_THEIR_GOODBYE = 1000,
    AFTER_OUR_GOODBYE = 5000, /* the answer can be lost as the peer exits */
    LONGEST_BEAT = 500,       /* a longer one means that this process was stopped too */
};

static struct pc_list owing = PC_LIST_EMPTY(owing);
static struct pc_wire *next_rank; /* or NULL */
static bool is_on;

void pc_vigil_begin(void)
{
    /* By a later session, the next rank may have exited without a word to one that had parted. */
    static bool has_begun;
    is_on = true;
    if (pc_spread.hosts > 1 && !has_begun) {
        has_begun = true;
        next_rank = pc_wire_of((pc_self.rank + 1) % pc_self.size);
    }
}

void pc_vigil_end(void)
{
    is_on = false;
    next_rank = NULL;
}

static bool owes(const struct pc_wire *wire)
{
    return wire->sent != wire->acknowledged || wire->transfers || !pc_list_is_empty(&wire->queue);
}

static void set_watched(struct pc_wire *wire, bool is_watched)
{
    if (!is_watched)
        pc_list_remove(&wire->watched);
    else if (pc_list_is_empty(&wire->watched))
        pc_list_append(&owing, &wire->watched);
    /* A rank that waits for another to call MPI_Init may well be deadlocked. */
    bool is_work = is_watched && (wire->has_address || wire->failure);
    if (is_work != wire->is_work)
        (is_work ? pc_outside_work_begin : pc_outside_work_end)();
    wire->is_work = is_work;
}

void pc_vigil_review(struct pc_wire *wire)
{
    set_watched(wire, owes(wire));
}

void pc_vigil_failure(struct pc_wire *wire, const char *why)
{
    if (wire->failure)
        return;
    wire->failure = pc_clone_string(why);
    wire->silence = 0;
}

static int patience(const struct pc_wire *wire)
{
    int64_t seconds = pc_setting(PC_SETTING_NET_TIMEOUT);
    if (wire->failure)
        return wire->parting == PC_TOGETHER ? AFTER_A_FAILURE : 0;
    if (wire->parting != PC_TOGETHER &&
        !pc_is_after(wire->sent_by_last_payload, wire->acknowledged))
        return wire->parting == PC_THEY_PARTED ? AFTER_THEIR_GOODBYE : AFTER_OUR_GOODBYE;
    return seconds ? (int)seconds * 1000 : INT_MAX;
}

static void give_up(struct pc_wire *wire)
{
    const char *host = pc_process_host_name(wire->process);
    if (wire->parting != PC_TOGETHER || !is_on) {
        set_watched(wire, false);
        pc_vigil_sign_of_life(wire);
        pc_keeper_announce();
        pc_list_remove(&wire->stalled);
    } else if (wire->failure) {
        pc_die("lost rank %d on host %s: %s", wire->process, host, wire->failure);
    } else {
        pc_die(
            "lost rank %d on host %s: it has not answered for %d s. It has ended or is "
            "stopped, or the network to it is down or closed. PARCELL_NET_TIMEOUT sets the time.",
            wire->process, host, wire->silence / 1000);
    }
}

/* Behind a frame that cannot leave, a question would only wait too. */
static void ask(struct pc_wire *wire)
{
    wire->asked_at = wire->silence;
    if (pc_list_is_empty(&wire->queue))
        pc_wire_signal(wire, PC_FRAME_QUESTION);
}

/* A peer that owes nothing is silent until it is asked, so it must be asked in good time. */
static int64_t pause_before_asking(const struct pc_wire *wire)
{
    if (!owes(wire))
        return pc_min(patience(wire) / 4, BETWEEN_QUESTIONS);
    return pc_min(pc_max(wire->asked_at, FIRST_QUESTION), BETWEEN_QUESTIONS);
}

static void watch(struct pc_wire *wire, int elapsed)
{
    bool is_unborn = !wire->has_address && !wire->failure && !pc_list_is_empty(&wire->queue);
    if (is_unborn)
        return;
    wire->silence = (int)pc_min(wire->silence + elapsed, INT_MAX - 2 * BETWEEN_QUESTIONS);
    if (wire->silence >= patience(wire))
        give_up(wire);
    else if (wire->silence - wire->asked_at >= pause_before_asking(wire))
        ask(wire);
}

static void forget_paid_debts(void)
{
    for (struct pc_list *node = owing.next, *next; node != &owing; node = next) {
        next = node->next;
        pc_vigil_review(PC_CONTAINER(node, struct pc_wire, watched));
    }
}

void pc_vigil_beat(void)
{
    static int64_t last;
    int64_t now = pc_nanoseconds() / 1000000;
    int elapsed = last ? (int)pc_min(now - last, LONGEST_BEAT) : 0;
    last = now;
    forget_paid_debts();
    if (next_rank && next_rank->parting == PC_TOGETHER && pc_list_is_empty(&next_rank->watched))
        watch(next_rank, elapsed);
    for (struct pc_list *node = owing.next, *next; node != &owing; node = next) {
        next = node->next;
        watch(PC_CONTAINER(node, struct pc_wire, watched), elapsed);
    }
}

bool pc_vigil_is_settled(void)
{
    forget_paid_debts();
    return pc_list_is_empty(&owing);
}

void pc_vigil_ask_all(void)
{
    forget_paid_debts();
    for (struct pc_list *node = owing.next; node != &owing; node = node->next)
        pc_wire_signal(PC_CONTAINER(node, struct pc_wire, watched), PC_FRAME_QUESTION);
}

void pc_vigil_say_goodbye(void)
{
    if (next_rank)
        pc_wire_of((pc_self.rank + pc_self.size - 1) % pc_self.size);
    for (struct pc_list *node = pc_wires.next; node != &pc_wires; node = node->next) {
        struct pc_wire *wire = PC_CONTAINER(node, struct pc_wire, node);
        if (wire->parting == PC_TOGETHER) {
            wire->parting = PC_WE_PARTED;
            pc_wire_signal(wire, PC_FRAME_GOODBYE);
        }
    }
}
