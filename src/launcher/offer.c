#include "launcher/offer.h"

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"

#include <errno.h>
#include <stdio.h>

/* A request finds its offer by key, since the offer may close while the request is on its way. */
static struct pc_map offers;

void request_answer(struct request *request, struct pc_note answer)
{
    pc_link_send(request->watch.fd, &answer);
    pc_note_close_files(&request->note);
    watch_close(&request->watch);
    free(request);
}

void request_refuse(struct request *request, const char *reason)
{
    struct pc_note answer = {.verb = PC_VERB_REFUSED};
    snprintf(answer.text, sizeof answer.text, "%s", reason);
    request_answer(request, answer);
}

static void request_ready(struct watch *watch)
{
    struct request *request = PC_CONTAINER(watch, struct request, watch);
    if (!pc_link_receive(watch->fd, &request->note)) {
        if (errno == EAGAIN)
            watch_start(watch, EPOLLIN);
        else
            request_refuse(request, pc_failure());
        return;
    }
    watch_stop(watch);
    struct offer *offer = pc_map_get(&offers, request->key);
    if (offer && request->note.verb == PC_VERB_FETCH && offer->file >= 0)
        request_answer(request, (struct pc_note){
                                    .verb = PC_VERB_DONE, .file_count = 1, .files = {offer->file}});
    else if (offer && offer->serve)
        offer->serve(offer, request);
    else
        request_refuse(request, "it is no longer there.");
}

static void offer_ready(struct watch *watch)
{
    pid_t peer;
    int link = pc_link_accept(watch->fd, &peer);
    if (link < 0)
        return;
    struct request *request = pc_alloc(sizeof *request);
    request->watch = (struct watch){.fd = link, .ready = request_ready};
    request->key = PC_CONTAINER(watch, struct offer, watch)->key;
    request->peer = peer;
    request_ready(&request->watch);
}

bool offer_open(struct offer *offer)
{
    offer->watch = (struct watch){.fd = pc_link_listen(offer->key), .ready = offer_ready};
    if (offer->watch.fd < 0)
        return false;
    watch_start(&offer->watch, EPOLLIN);
    pc_map_put(&offers, offer->key, offer);
    return true;
}

void offer_close(struct offer *offer)
{
    if (offer->watch.active)
        pc_map_remove(&offers, offer->key);
    watch_close(&offer->watch);
}
