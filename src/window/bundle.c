#include "window/bundle.h"

#include "base/copy.h"
#include "base/spares.h"
#include "message/progress.h"

#include <string.h>

enum { BUNDLE_MOST = 8 * 1024 };

struct pc_bundle {
    struct pc_list node;
    struct pc_target *target;
    int process;
    size_t length; /* a multiple of 8 */
    struct pc_order first;
    char payload[BUNDLE_MOST];
};

static struct pc_spares spare_bundles = {.size = sizeof(struct pc_bundle)};
static struct pc_list bundles = PC_LIST_EMPTY(bundles);
static struct pc_hook dispatcher = {PC_LIST_EMPTY(dispatcher.node), pc_win_dispatch};

static void post(int process, struct pc_order first, const void *payload, size_t length)
{
    struct pc_label label;
    memcpy(&label, &first, sizeof label);
    pc_post(process, PC_PACKET_WINDOW, label, payload, length);
}

static void dispatch(struct pc_target *target)
{
    struct pc_bundle *bundle = target->bundle;
    pc_list_remove(&bundle->node);
    target->bundle = NULL;
    post(bundle->process, bundle->first, bundle->payload, bundle->length);
    pc_spare_give_back(&spare_bundles, bundle);
}

bool pc_win_dispatch(void)
{
    if (pc_list_is_empty(&bundles))
        return false;
    while (!pc_list_is_empty(&bundles))
        dispatch(((struct pc_bundle *)bundles.next)->target);
    pc_hook_disable(&dispatcher);
    return true;
}

static void open_bundle(struct pc_target *target, int process, struct pc_order first)
{
    struct pc_bundle *bundle = target->bundle = pc_spare_take(&spare_bundles);
    bundle->target = target;
    bundle->process = process;
    bundle->length = 0;
    bundle->first = first;
    pc_list_append(&bundles, &bundle->node);
    pc_hook_enable(&dispatcher);
}

static void append(struct pc_bundle *bundle, const void *bytes, size_t length)
{
    if (!length)
        return;
    char *place = bundle->payload + bundle->length;
    bundle->length += (size_t)pc_round_up((int64_t)length, 8);
    memset(bundle->payload + bundle->length - 8, 0, 8);
    pc_copy(place, bytes, length);
}

void pc_win_send(const struct pc_win *win, int rank, struct pc_order order, const void *payload,
                 size_t length)
{
    struct pc_target *target = &win->targets[rank];
    order.context = pc_comm_context_at(win->comm, rank);
    order.length = (uint32_t)length;
    size_t most = target->remote ? (size_t)pc_min(pc_win_payload_most(win, rank), BUNDLE_MOST) : 0;
    if (target->bundle && target->bundle->length + sizeof order + length > most)
        dispatch(target);
    if (length >= most) {
        post(pc_win_process(win, rank), order, payload, length);
        return;
    }
    if (target->bundle)
        append(target->bundle, &order, sizeof order);
    else
        open_bundle(target, pc_win_process(win, rank), order);
    append(target->bundle, payload, length);
}
