/* The keys at which the supervisor listens, and the requests that arrive there. */
#pragma once

#include "job/link.h"
#include "launcher/events.h"

struct request {
    struct watch watch;
    uint64_t key; /* that it came to */
    pid_t peer;
    struct pc_note note;
};

struct offer {
    struct watch watch;
    uint64_t key;
    int file; /* what PC_VERB_FETCH gives, or -1; not owned */

    /* For other verbs; may be NULL. It must see to it that the request is answered. */
    void (*serve)(struct offer *offer, struct request *request);
};

/* Starts listening at the offer's key. False, with errno and pc_failure() set, if it cannot. */
bool offer_open(struct offer *offer);
void offer_close(struct offer *offer);

/* These free the request, with any descriptors that are still in its note. */
void request_answer(struct request *request, struct pc_note answer);
void request_refuse(struct request *request, const char *reason);
