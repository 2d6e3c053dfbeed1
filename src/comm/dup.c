#include "comm/dup.h"

#include "base/error.h"
#include "base/memory.h"
#include "comm/draft.h"
#include "comm/hints.h"
#include "comm/topology.h"
#include "message/lifecycle.h"
#include "object/attribute.h"

static struct pc_draft begin_bare(const struct pc_comm *comm, struct pc_errhandler *errhandler)
{
    return pc_draft_begin(pc_comm_is_inter(comm), PC_COLOR_COPY, 0, errhandler);
}

/* Takes over all that a duplicate inherits, as it is at the time of the call. */
static struct pc_draft begin_copy(struct pc_comm *comm, const struct pc_info *info)
{
    struct pc_draft draft = begin_bare(comm, comm->entity.errhandler);
    if (draft.error)
        return draft;
    pc_topology_share(comm, draft.comm);
    pc_comm_set_info(draft.comm, info);
    int error = pc_attributes_copy(&comm->entity, &draft.comm->entity);
    if (error)
        pc_draft_fail(&draft, error, PC_COLOR_CALLBACK_FAILED);
    return draft;
}

static int settle_copy(struct pc_draft *draft, struct pc_comm *comm,
                       const struct pc_comm_offer *offers)
{
    struct pc_sides sides = {comm->local, comm->target, pc_comm_everyone(comm)->local};
    int error = pc_draft_verdict(draft, sides.whole, offers);
    if (!error)
        pc_draft_settle(draft, sides, offers);
    return error;
}

/* Deletes the attributes of a duplicate that came to nothing. Their callbacks need a handle. */
static void undo_attributes(struct pc_comm *copy)
{
    if (!copy || !copy->entity.attributes)
        return;
    char *failure = pc_clone_string(pc_failure());
    pc_object_publish(pc_hold(copy));
    pc_attributes_delete_all(&copy->entity);
    pc_object_withdraw(&copy->entity.object);
    pc_describe_failure("%s", failure);
    free(failure);
}

static int finish_copy(struct pc_draft *draft, struct pc_comm *comm, struct pc_comm **copy)
{
    struct pc_comm_offer *offers;
    int error = pc_draft_exchange(draft, pc_comm_everyone(comm), PC_BLOCKING, &offers);
    if (!error)
        error = settle_copy(draft, comm, offers);
    free(offers);
    if (error)
        undo_attributes(draft->comm);
    return pc_draft_end(draft, error, copy);
}

int pc_comm_dup_private(struct pc_comm *comm, struct pc_comm **copy)
{
    struct pc_draft draft = begin_bare(comm, NULL);
    return finish_copy(&draft, comm, copy);
}

int pc_comm_dup_with_info(struct pc_comm *comm, const struct pc_info *info, struct pc_comm **copy)
{
    struct pc_draft draft = begin_copy(comm, info);
    return finish_copy(&draft, comm, copy);
}

int pc_comm_dup(struct pc_comm *comm, struct pc_comm **copy)
{
    return pc_comm_dup_with_info(comm, NULL, copy);
}

struct pending_copy {
    struct pc_request request; /* its subject is the original */
    struct pc_draft draft;
    struct pc_comm_offer *offers;
};

/* The user has had the handle since the call. After a failure it must find nothing. */
static int conclude_pending(struct pc_request *request, bool last)
{
    struct pc_comm *copy = ((struct pending_copy *)request)->draft.comm;
    if (last && request->status.error && copy->entity.object.users) {
        undo_attributes(copy);
        pc_object_withdraw(&copy->entity.object);
    }
    return 0;
}

static void destroy_pending(struct pc_request *request)
{
    struct pending_copy *pending = (struct pending_copy *)request;
    pc_release(pending->draft.comm);
    free(pending->draft.failure);
    free(pending->offers);
    free(pending);
}

static const struct pc_request_class pending_class = {.conclude = conclude_pending,
                                                      .destroy = destroy_pending};

static void end_pending(struct pending_copy *pending, int error)
{
    if (!error)
        error = settle_copy(&pending->draft, (struct pc_comm *)pending->request.subject,
                            pending->offers);
    if (error)
        pc_request_fail(&pending->request, error);
    pc_request_complete(&pending->request);
}

static void on_exchanged(struct pc_request *exchange)
{
    end_pending(exchange->owner, pc_request_error(exchange));
}

static struct pc_request *start_pending(struct pc_comm *comm, const struct pc_draft *draft)
{
    struct pending_copy *pending = pc_alloc(sizeof *pending);
    struct pc_request *exchange = NULL;
    pending->draft = *draft;
    pc_request_init(&pending->request, &pending_class, &comm->entity);
    pc_request_activate(&pending->request);
    int error = pc_draft_exchange(draft, pc_comm_everyone(comm),
                                  (struct pc_form){.request = &exchange}, &pending->offers);
    if (error)
        end_pending(pending, error);
    else
        pc_request_then(exchange, on_exchanged, pending);
    pc_release(exchange);
    return &pending->request;
}

int pc_comm_idup_with_info(struct pc_comm *comm, const struct pc_info *info, struct pc_comm **copy,
                           struct pc_request **request)
{
    struct pc_draft draft = begin_copy(comm, info);
    struct pc_request *pending = start_pending(comm, &draft);
    if (draft.error) {
        /* The exchange goes on without an owner, and tells the others. */
        undo_attributes(draft.comm);
        pc_describe_failure("%s", draft.failure);
        pc_release(pending);
        return draft.error;
    }
    *copy = pc_hold(draft.comm);
    *request = pending;
    return 0;
}

int pc_comm_idup(struct pc_comm *comm, struct pc_comm **copy, struct pc_request **request)
{
    return pc_comm_idup_with_info(comm, NULL, copy, request);
}

int pc_comm_free(struct pc_comm *comm)
{
    if (pc_object_is_predefined(&comm->entity.object))
        return pc_fail(PC_ERR_COMM, "comm is %s, which cannot be freed.",
                       comm->entity.object.handle == PC_COMM_WORLD ? "MPI_COMM_WORLD"
                                                                   : "MPI_COMM_SELF");
    int error = pc_attributes_delete_all(&comm->entity);
    if (!error)
        pc_buffer_drop(&comm->attached[PC_SLOT_BUFFER]);
    return error;
}
