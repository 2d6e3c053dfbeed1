#include "check/agreement.h"

#include "base/error.h"
#include "base/memory.h"
#include "check/checksum.h"
#include "check/declaration.h"
#include "collective/board_calls.h"
#include "collective/schedule.h"
#include "message/progress.h"

#include <stdio.h>

enum { NOBODY = -1, NO_BLOCK = -1, MOST_ROUNDS = 32 };

/* Beside the handles of predefined operations. A user's function is known only to its process. */
enum { NO_OP, USER_OP, COMMUTING_USER_OP };

struct terms {
    int64_t bytes; /* of the block for this peer, or NO_BLOCK */
    uint64_t counts;
    uint32_t stamp, op;
    int32_t root;
};

/* Either rank may be NOBODY. */
struct swap {
    int to, from;
    struct terms told, heard;
    struct pc_data expected; /* without a type if there is no such block; else that is held */
};

struct agreement {
    struct pc_list node; /* among the pending */
    struct pc_user_call call;
    struct pc_comm *comm;
    struct pc_request *request;
    struct pc_schedule *schedule;
    struct terms terms;
    bool blocks;
    int count;
    struct swap swaps[];
};

static struct pc_list pending = PC_LIST_EMPTY(pending);

static const char *op_name(uint32_t op)
{
    const struct pc_op *predefined =
        op < PC_PREDEFINED_HANDLES ? pc_object_find(PC_KIND_OP, op) : NULL;
    return op == USER_OP             ? "a user's operation that does not commute"
           : op == COMMUTING_USER_OP ? "a user's operation that commutes"
           : predefined              ? pc_op_label(predefined)
                                     : "an unknown operation";
}

static bool roots_agree(const struct agreement *agreement, const struct swap *swap)
{
    int mine = agreement->terms.root, theirs = swap->heard.root;
    if (!pc_comm_is_inter(agreement->comm) || mine == PC_NO_ROOT)
        return mine == theirs;
    if (mine >= 0)
        return theirs == (mine == swap->from ? PC_ROOT : PC_PROC_NULL);
    return theirs >= 0 && (mine == PC_ROOT) == (theirs == agreement->comm->rank);
}

static struct pc_phrase root_phrase(int root)
{
    struct pc_phrase phrase;
    if (root < 0)
        snprintf(phrase.text, sizeof phrase.text, root == PC_ROOT ? "MPI_ROOT" : "MPI_PROC_NULL");
    else
        snprintf(phrase.text, sizeof phrase.text, "%d", root);
    return phrase;
}

static struct pc_phrase other(const struct agreement *agreement, const struct swap *swap)
{
    return pc_sender_phrase(agreement->comm, swap->from,
                            pc_declared(agreement->comm, swap->from, swap->heard.stamp));
}

static void judge_arguments(const struct agreement *agreement, const struct swap *swap)
{
    const struct pc_user_call *call = &agreement->call;
    const struct terms *mine = &agreement->terms, *theirs = &swap->heard;
    if (!roots_agree(agreement, swap))
        pc_mistake(call, PC_ERR_ROOT, "the roots differ: %s passed %s, and this call %s.",
                   other(agreement, swap).text, root_phrase(theirs->root).text,
                   root_phrase(mine->root).text);
    if (mine->op && theirs->op && mine->op != theirs->op)
        pc_mistake(call, PC_ERR_OP, "the operations differ: %s passed %s, and this call %s.",
                   other(agreement, swap).text, op_name(theirs->op), op_name(mine->op));
    if (mine->counts != theirs->counts)
        pc_mistake(call, PC_ERR_COUNT, "%s passed other recvcounts than this call.",
                   other(agreement, swap).text);
}

static void judge_block(const struct agreement *agreement, const struct swap *swap)
{
    int64_t bytes = swap->heard.bytes;
    if (bytes == NO_BLOCK || !swap->expected.type)
        return;
    if (bytes != pc_data_size(&swap->expected))
        pc_mistake(
            &agreement->call, PC_ERR_COUNT,
            "the amounts of data differ: %s has %lld bytes, and this call %lld (%lld of %s).",
            other(agreement, swap).text, (long long)bytes, (long long)pc_data_size(&swap->expected),
            (long long)swap->expected.count, pc_type_label(swap->expected.type));
    pc_check_signature(&agreement->call, agreement->comm, swap->from, swap->heard.stamp, bytes,
                       &swap->expected);
}

static void judge(struct pc_request *request)
{
    struct agreement *agreement = request->owner;
    int error = pc_request_error(request);
    if (error)
        pc_mistake(&agreement->call, error, "%s", pc_failure());
    for (struct swap *swap = agreement->swaps; swap < agreement->swaps + agreement->count; swap++) {
        if (swap->from != NOBODY) {
            judge_arguments(agreement, swap);
            judge_block(agreement, swap);
        }
        pc_release(swap->expected.type);
    }
    pc_list_remove(&agreement->node);
    free(agreement);
}

static struct terms terms_of(const struct pc_collective *collective)
{
    const struct pc_op *op = collective->op;
    return (struct terms){.counts = collective->counts,
                          .op = !op             ? NO_OP
                                : !op->function ? op->object.handle
                                : op->commutes  ? COMMUTING_USER_OP
                                                : USER_OP,
                          .root = collective->root};
}

/* `numbered` is a call that has been begun for the purpose, or NULL. */
static struct agreement *begin(const struct pc_user_call *user,
                               const struct pc_collective *collective,
                               const struct pc_call *numbered, int most)
{
    struct agreement *agreement =
        pc_resize(NULL, 1, sizeof *agreement + (size_t)most * sizeof *agreement->swaps);
    struct pc_call call = numbered ? *numbered
                                   : pc_call_prelude(collective->kind, collective->comm,
                                                     collective->form, &agreement->request);
    call.form = (struct pc_form){&agreement->request, false};
    agreement->blocks = !collective->form.request;
    agreement->call = *user;
    agreement->comm = collective->comm;
    agreement->schedule = pc_schedule_new(&call, NULL);
    agreement->terms = terms_of(collective);
    agreement->count = 0;
    return agreement;
}

static void add_swap(struct agreement *agreement, int to, struct pc_data sent, int from,
                     struct pc_data expected)
{
    struct swap *swap = &agreement->swaps[agreement->count++];
    *swap = (struct swap){.to = to, .from = from, .told = agreement->terms, .expected = expected};
    pc_hold(expected.type);
    if (to != NOBODY) {
        swap->told.bytes = sent.type ? pc_data_size(&sent) : NO_BLOCK;
        swap->told.stamp = pc_declare(&agreement->call, agreement->comm, to,
                                      sent.type ? sent.type : pc_builtin_type(PC_BYTE), false);
        pc_add_send_across(agreement->schedule, to, pc_bytes(&swap->told, sizeof swap->told));
    }
    if (from != NOBODY)
        pc_add_receive_across(agreement->schedule, from,
                              pc_bytes(&swap->heard, sizeof swap->heard));
}

static void run(struct agreement *agreement)
{
    bool waits = agreement->blocks;
    pc_list_append(&pending, &agreement->node);
    pc_schedule_submit(agreement->schedule);
    struct pc_request *request = agreement->request;
    pc_request_then(request, judge, agreement);
    if (waits)
        pc_request_wait(request);
    pc_release(request);
}

static struct pc_data block_of(const struct pc_blocks *side, int index)
{
    return index != NOBODY && pc_side_is_used(side) ? pc_block(side, index) : (struct pc_data){0};
}

/* The rounds of a barrier. With `alike`, all blocks must have one signature, so any pair of ranks
 * can compare theirs. */
static void agree_in_rounds(const struct pc_user_call *call, const struct pc_collective *collective,
                            const struct pc_call *numbered, bool alike)
{
    struct agreement *agreement = begin(call, collective, numbered, MOST_ROUNDS);
    int rank = collective->comm->rank, size = collective->comm->local->size;
    struct pc_data sent = block_of(&collective->send, alike ? 0 : NOBODY);
    struct pc_data expected = block_of(&collective->receive, alike ? 0 : NOBODY);
    if (sent.type != expected.type || sent.count != expected.count)
        add_swap(agreement, rank, sent, rank, expected);
    for (int64_t distance = 1; distance < size; distance *= 2) {
        add_swap(agreement, (int)((rank + distance) % size), sent,
                 (int)((rank - distance + size) % size), expected);
        pc_add_wait(agreement->schedule);
    }
    run(agreement);
}

/* On an intracommunicator, once the ranks agree on the root. */
static void agree_with_root(const struct pc_user_call *call, const struct pc_collective *collective)
{
    int root = collective->root, size = collective->comm->local->size;
    bool is_root = root == collective->comm->rank;
    bool gathers = collective->kind == PC_CALL_GATHER || collective->kind == PC_CALL_GATHERV;
    struct agreement *agreement = begin(call, collective, NULL, is_root ? size : 1);
    for (int peer = is_root ? 0 : root; peer < (is_root ? size : root + 1); peer++) {
        bool sends = peer == root ? is_root || gathers : !gathers;
        bool receives = peer == root ? is_root || !gathers : gathers;
        int to = sends ? peer : NOBODY, from = receives ? peer : NOBODY;
        add_swap(agreement, to, block_of(&collective->send, to), from,
                 block_of(&collective->receive, from));
    }
    run(agreement);
}

static void agree_with_each(const struct pc_user_call *call, const struct pc_collective *collective,
                            const struct pc_call *numbered)
{
    int size = collective->comm->target->size, root = collective->root;
    struct agreement *agreement = begin(call, collective, numbered, size);
    for (int peer = 0; peer < size; peer++) {
        int index = root == PC_NO_ROOT || root == PC_ROOT || root == peer ? peer : NOBODY;
        add_swap(agreement, peer, block_of(&collective->send, index), peer,
                 block_of(&collective->receive, index));
    }
    run(agreement);
}

/* In the order in which the blocks themselves travel. */
static void agree_with_neighbors(const struct pc_user_call *call,
                                 const struct pc_collective *collective)
{
    const struct pc_neighbors *neighbors = pc_neighbors_in(collective);
    struct agreement *agreement =
        begin(call, collective, NULL, neighbors->destination_count + neighbors->source_count);
    for (int i = 0; i < neighbors->destination_count; i++)
        if (neighbors->destinations[i] != PC_PROC_NULL)
            add_swap(agreement, neighbors->destinations[i], block_of(&collective->send, i), NOBODY,
                     (struct pc_data){0});
    for (int turn = 0; turn < neighbors->source_count; turn++) {
        int i = neighbors->cartesian ? turn ^ 1 : turn;
        if (neighbors->sources[i] != PC_PROC_NULL)
            add_swap(agreement, NOBODY, (struct pc_data){0}, neighbors->sources[i],
                     block_of(&collective->receive, i));
    }
    run(agreement);
}

static uint64_t hash_of_blocks(const struct pc_blocks *side)
{
    int64_t bytes = side->count * side->type->size;
    return bytes ? pc_mix(pc_mix(1, pc_unit_fingerprint(side->type).hash), (uint64_t)bytes) : 1;
}

/* Ranks with equal hashes agree, unless that is 0: their blocks are then not all alike. */
static uint64_t hash_of_terms(const struct pc_collective *collective)
{
    const struct pc_blocks *send = &collective->send, *receive = &collective->receive;
    if (send->counts.items || receive->counts.items)
        return 0;
    const struct pc_blocks *side = send->type ? send : receive;
    uint64_t hash = side->type ? hash_of_blocks(side) : 1;
    if (receive->type && (receive->type != side->type || receive->count != side->count) &&
        hash_of_blocks(receive) != hash)
        return 0;
    struct terms terms = terms_of(collective);
    return pc_mix(pc_mix(hash, terms.counts), (uint64_t)terms.op << 32 | (uint32_t)terms.root);
}

/* The same on all ranks. A bit survives in a hash or in its complement only if all agree on it. */
static bool hashes_agree(const struct pc_user_call *user, const struct pc_call *call, uint64_t hash)
{
    uint64_t own[2] = {hash, hash ? ~hash : 0}, common[2];
    struct pc_type *word = pc_builtin_type(PC_UINT64_T);
    int error = pc_board_allreduce(call, &(struct pc_data){own, 2, word},
                                   &(struct pc_data){common, 2, word}, pc_builtin_op(PC_BAND));
    if (error)
        pc_mistake(user, error, "%s", pc_failure());
    return (common[0] | common[1]) == UINT64_MAX;
}

static void agree_in_full(const struct pc_user_call *call, const struct pc_collective *collective,
                          const struct pc_call *numbered)
{
    enum pc_call_kind kind = collective->kind;
    bool is_dealt = kind == PC_CALL_GATHER || kind == PC_CALL_GATHERV || kind == PC_CALL_SCATTER ||
                    kind == PC_CALL_SCATTERV;
    if (pc_comm_is_inter(collective->comm) || (!is_dealt && collective->receive.counts.items)) {
        agree_with_each(call, collective, numbered);
    } else {
        agree_in_rounds(call, collective, numbered, !is_dealt);
        if (is_dealt)
            agree_with_root(call, collective);
    }
}

void pc_agree(const struct pc_user_call *call, const struct pc_collective *collective)
{
    struct pc_comm *comm = collective->comm;
    if (pc_neighbors_in(collective)) {
        agree_with_neighbors(call, collective);
    } else if (collective->form.request || pc_comm_is_inter(comm)) {
        agree_in_full(call, collective, NULL);
    } else {
        struct pc_call first = pc_call_begin(collective->kind, PC_NO_ROOT, comm, PC_BLOCKING);
        if (!first.board || !hashes_agree(call, &first, hash_of_terms(collective)))
            agree_in_full(call, collective, first.board ? NULL : &first);
    }
}

static bool none_is_pending(void *session)
{
    for (struct pc_list *node = pending.next; node != &pending; node = node->next)
        if (PC_CONTAINER(node, struct agreement, node)->comm->session == session)
            return false;
    return true;
}

void pc_agreements_settle(const struct pc_session *session)
{
    pc_wait_until(none_is_pending, (void *)session);
}
