#include "abi/message.h"

#include "abi/errors.h"
#include "base/memory.h"

#include <stdio.h>

void describe_bad_rank(const char *name, int rank, const struct pc_comm *comm)
{
    pc_describe_failure("%s is %d%s, and the communicator's %sranks are 0 to %d.", name, rank,
                        rank == MPI_ANY_SOURCE ? " (MPI_ANY_SOURCE)" : "",
                        pc_comm_is_inter(comm) ? "remote " : "", comm->target->size - 1);
}

PC_COLD static int bad_request(const char *name, int index, MPI_Request handle)
{
    char item[64];
    snprintf(item, sizeof item, "%s[%d]", name, index);
    return bad_handle(item, PC_KIND_REQUEST, (intptr_t)handle);
}

/* Its mark says that the request is earlier in the array too, but a mark may be very old. */
PC_COLD static int check_repeat(const char *name, int index, struct pc_request *const *items)
{
    for (int i = 0; i < index; i++)
        if (items[i] == items[index])
            return pc_fail(PC_ERR_REQUEST, "%s[%d] is 0x%x, which is earlier in the array too.",
                           name, index, items[i]->object.handle);
    return 0;
}

int in_requests(const char *name, const MPI_Request *handles, int count, bool finishing,
                struct requests *requests)
{
    int error = in_array(name, handles, count);
    if (error)
        return error;
    struct pc_request **items = requests->few;
    if (count > FEW)
        items = pc_resize(NULL, (size_t)count, sizeof *items);
    requests->items = items;
    uint32_t pass = pc_request_new_pass();
    for (int i = 0; i < count; i++) {
        struct pc_request *request = items[i] = find_object(PC_KIND_REQUEST, (intptr_t)handles[i]);
        if (pc_unlikely(!request)) {
            if (handles[i] != MPI_REQUEST_NULL)
                return bad_request(name, i, handles[i]);
            continue;
        }
        if (pc_unlikely(request->pass == pass) && finishing &&
            request->state != PC_REQUEST_INACTIVE && (error = check_repeat(name, i, items)))
            return error;
        request->pass = pass;
    }
    return 0;
}

void out_requests(MPI_Request *handles, int count, const struct requests *requests)
{
    for (int i = 0; i < count; i++)
        if (!requests->items[i])
            handles[i] = MPI_REQUEST_NULL;
}

int in_statuses(const char *name, const MPI_Status *user, int count, struct statuses *statuses)
{
    if (user == MPI_STATUSES_IGNORE)
        return 0;
    statuses->items =
        count > FEW ? pc_resize(NULL, (size_t)count, sizeof *statuses->items) : statuses->few;
    for (int i = 0; i < count; i++)
        statuses->items[i].filled = false;
    return in_array(name, user, count);
}

void out_statuses(MPI_Status *user, int count, const struct statuses *statuses)
{
    for (int i = 0; statuses->items && i < count; i++)
        out_status(&user[i], &statuses->items[i]);
}

static int call_query(void *context, struct pc_status *core)
{
    const struct grequest_functions *user = context;
    MPI_Status status = {0};
    out_status(&status, core);
    int error = user->query ? user->query(user->state, &status) : MPI_SUCCESS;
    in_status("status", &status, core);
    return abi_code_in(error);
}

static int call_free(void *context)
{
    const struct grequest_functions *user = context;
    return user->release ? abi_code_in(user->release(user->state)) : 0;
}

static int call_cancel(void *context, bool complete)
{
    const struct grequest_functions *user = context;
    return user->cancel ? abi_code_in(user->cancel(user->state, complete)) : 0;
}

int in_grequest_callbacks(MPI_Grequest_query_function *query, MPI_Grequest_free_function *release,
                          MPI_Grequest_cancel_function *cancel, void *state,
                          struct pc_grequest_callbacks *callbacks)
{
    struct grequest_functions user = {query, release, cancel, state};
    *callbacks = (struct pc_grequest_callbacks){
        call_query, call_free, call_cancel, {pc_clone(&user, sizeof user), free}};
    return 0;
}
