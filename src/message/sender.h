/* The sending end of a message: the protocols that protocol.h describes. */
#pragma once

#include "base/settings.h"
#include "message/backlog.h"
#include "message/protocol.h"
#include "message/stream.h"

/* A ready send is a standard one here. A confirmed one is a synchronous one that nobody will
 * cancel, so its bytes may leave before the match. */
enum pc_send_mode { PC_SEND_STANDARD, PC_SEND_SYNCHRONOUS, PC_SEND_CONFIRMED, PC_SEND_BUFFERED };

struct pc_send {
    struct pc_request request;
    struct pc_route route;
    struct pc_data data; /* its type is held */
    enum pc_send_mode mode;

    /* While it is active. */
    struct pc_peer *peer;
    int64_t owed;                  /* bytes that are not yet sent or read */
    int64_t answered;              /* bytes that a remote receiver has asked for or read */
    struct pc_outgoing head, body; /* the packet that is matched; an eager message's fragments */
    struct pc_data offer_data;
    struct pc_offer offer;
    char enclosed[PC_ENCLOSED_MOST];
};

void pc_senders_start(void);

/* True while any long or synchronous send is not complete. */
bool pc_sends_await_answers(void);

/* PC_SHORT_MOST; or -1 while profiling, so that every send comes to pc_send_begin. */
PC_GLOBAL int64_t pc_short_send_limit;

static inline bool pc_is_eager(int64_t size)
{
    return size <= pc_setting(PC_SETTING_EAGER_LIMIT);
}

/* The rest of a short send that takes more than a line, or has gaps. */
bool pc_send_lines(struct pc_peer *peer, struct pc_label label, struct pc_data data);

bool pc_send_short_by_wire(struct pc_wire *wire, struct pc_label envelope,
                           const struct pc_data *data);

/* The whole of a short send. Returns false if this one needs a request. */
PC_INLINE bool pc_send_short(const struct pc_route *route, const struct pc_data *data)
{
    int64_t size = pc_data_size(data);
    if (pc_unlikely(size > pc_short_send_limit || route->rank < 0))
        return false;
    struct pc_peer *peer = pc_known_peer(pc_group_process(route->comm->target, route->rank));
    if (pc_unlikely(!peer || !pc_list_is_empty(&peer->backlog)))
        return false;
    if (pc_unlikely(!peer->link.ring))
        return peer->wire && pc_send_short_by_wire(peer->wire, pc_envelope_label(route), data);
    struct pc_label label = pc_envelope_label(route);
    if (pc_unlikely((uint64_t)size > PC_SLOT_MOST || !data->type->contiguous))
        return pc_send_lines(peer, label, *data);
    return pc_link_send_line(&peer->link, PC_PACKET_SHORT, label, pc_data_start(data),
                             (size_t)size);
}

/* Makes an inactive request. The class is this file's own, or one built on the two below. */
struct pc_send *pc_send_new(const struct pc_request_class *class, const struct pc_route *route,
                            const struct pc_data *data, enum pc_send_mode mode);
int pc_send_cancel(struct pc_request *request);
void pc_send_destroy(struct pc_request *request);

/* Sends an active request's message. A buffered one never gives its address away, so its `data`
 * may be replaced afterwards by any copy of the bytes from pc_send_progress on. */
void pc_send_begin(struct pc_send *send);
int64_t pc_send_progress(const struct pc_send *send);

/* Makes, activates and begins a send that is not persistent. */
struct pc_send *pc_send_start(const struct pc_route *route, const struct pc_data *data,
                              enum pc_send_mode mode);

/* A send that waits for an answer, or NULL. It ends once all its bytes are accounted for. */
struct pc_send *pc_send_of_id(uint32_t id);
void pc_send_account(struct pc_send *send, int64_t bytes);
void pc_send_end_cancelled(struct pc_send *send);

/* Visits the sends that wait for an answer. */
void pc_sends_visit(pc_unmatched_visitor *visit, void *argument);
