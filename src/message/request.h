/* Requests: operations in flight. Each kind embeds a pc_request at its start.
 *
 * An active request holds a reference to itself, so whoever started it may release theirs at
 * any time, and the operation still runs to its end.
 */
#pragma once

#include "base/spares.h"
#include "message/status.h"
#include "object/object.h"

struct pc_request;

/* What differs between kinds of request. All but `destroy` may be NULL. */
struct pc_request_class {
    /* Set for persistent requests only. Runs just after the request became active. */
    int (*start)(struct pc_request *request);

    /* Without it, MPI_Cancel is an error. */
    int (*cancel)(struct pc_request *request);

    /* Runs in the call that reports a complete request to the user, before the status is read.
     * `last` is false in MPI_Request_get_status. It may call the user back. Returns an error. */
    int (*conclude)(struct pc_request *request, bool last);

    /* Runs in MPI_Request_free, which fails if this does. */
    int (*abandon)(struct pc_request *request);

    /* Frees the memory, and what the kind itself holds. */
    void (*destroy)(struct pc_request *request);

    /* Set in a class that the checker has put in the place of this one. */
    const struct pc_request_class *original;
};

enum pc_request_state { PC_REQUEST_INACTIVE, PC_REQUEST_ACTIVE, PC_REQUEST_COMPLETE };

struct pc_request {
    struct pc_object object;
    const struct pc_request_class *class;
    enum pc_request_state state;
    uint32_t pass;             /* the latest that marked it, or 0 */
    struct pc_entity *subject; /* whose handler gets its errors; held; may be NULL */

    /* For a request that is part of a larger operation. It is called, perhaps from a packet
     * handler, so it must not wait, unlock or call the user. It may start sends and receives. */
    void (*on_complete)(struct pc_request *request);
    void *owner;

    struct pc_status status;
    char *failure; /* describes status.error */
};

/* A number to mark some requests with, while nothing unlocks. It returns after 2^32 passes. */
uint32_t pc_request_new_pass(void);

/* For a request whose references and handle are gone. */
static inline void pc_request_dismantle(struct pc_request *request)
{
    struct pc_entity *subject = request->subject;
    if (pc_unlikely(request->failure))
        free(request->failure);
    request->class->destroy(request);
    pc_release(subject);
}

/* The same, as an object's `destroy`. */
void pc_request_destroy(struct pc_object *object);

/* pc_release, without the two calls that lead to the class. */
static inline void pc_request_release(struct pc_request *request)
{
    if (pc_unlikely(--request->object.references))
        return;
    if (request->object.handle)
        pc_handle_remove(&pc_handle_tables[PC_KIND_REQUEST], request->object.handle);
    pc_request_dismantle(request);
}

/* Leaves it inactive, with one reference for the caller. */
static inline void pc_request_init(struct pc_request *request, const struct pc_request_class *class,
                                   struct pc_entity *subject)
{
    pc_hold(subject);
    pc_object_init(&request->object, PC_KIND_REQUEST, pc_request_destroy);
    request->class = class;
    request->state = PC_REQUEST_INACTIVE;
    request->pass = 0;
    request->subject = subject;
    request->on_complete = NULL;
    request->owner = NULL;
    request->failure = NULL;
}

/* Makes it active, with an empty status. */
static inline void pc_request_activate(struct pc_request *request)
{
    request->object.references++;
    request->state = PC_REQUEST_ACTIVE;
    pc_status_clear(&request->status);
}

/* Notes an error, with pc_failure() as its description, unless there is one already. */
PC_COLD void pc_request_fail(struct pc_request *request, int error);

/* Ends the operation. This destroys the request if nobody else holds it. */
static inline void pc_request_complete(struct pc_request *request)
{
    request->state = PC_REQUEST_COMPLETE;
    if (request->on_complete)
        request->on_complete(request);
    pc_release(request);
}

static inline bool pc_request_is_complete(const struct pc_request *request)
{
    return request->state == PC_REQUEST_COMPLETE;
}

/* Sets on_complete and owner. If the request is complete already, calls it at once. */
void pc_request_then(struct pc_request *request, void (*on_complete)(struct pc_request *),
                     void *owner);

/* The error of a complete request, with its description restored to pc_failure(). */
int pc_request_error(const struct pc_request *request);

void pc_request_wait(struct pc_request *request);

/* Waits for it, releases the caller's reference and returns its error. `status` may be NULL. */
int pc_request_finish(struct pc_request *request, struct pc_status *status);

/* Plain requests have no behaviour of their own. */
PC_GLOBAL struct pc_spares pc_plain_requests;
PC_GLOBAL const struct pc_request_class pc_plain_request_class;

/* A plain one that is active, and that the caller completes. */
struct pc_request *pc_request_new(struct pc_entity *subject);

/* A plain one that is complete already. */
static inline struct pc_request *pc_request_done(struct pc_entity *subject)
{
    struct pc_request *request = pc_spare_take(&pc_plain_requests);
    pc_request_init(request, &pc_plain_request_class, subject);
    request->state = PC_REQUEST_COMPLETE;
    pc_status_clear(&request->status);
    return request;
}

/* A `cancel` that has no effect, as the standard allows. */
int pc_request_keep_going(struct pc_request *request);
