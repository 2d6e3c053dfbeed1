#include "check/watch.h"

#include "base/spares.h"
#include "check/checksum.h"
#include "check/declaration.h"
#include "message/progress.h"

struct pc_watch {
    struct pc_request_class class;
    struct pc_user_call call;
    bool reserving;
    uint64_t checksum;

    struct pc_route route; /* of a receive; otherwise without a communicator */
    struct pc_data received;

    bool is_spare;
    int count;
    struct pc_region regions[]; /* their types are held */
};

enum { USUAL_REGIONS = 2 };

static struct pc_spares spares = {.size = sizeof(struct pc_watch) +
                                          USUAL_REGIONS * sizeof(struct pc_region)};

void pc_check_early_message(const struct pc_user_call *call, const struct pc_comm *comm, int source,
                            int tag, uint32_t stamp)
{
    const struct pc_declaration *declaration = pc_declared(comm, source, stamp);
    if (declaration && declaration->ready)
        pc_mistake(call, PC_ERR_OTHER,
                   "%s made a ready send with tag %d before this receive was posted.",
                   pc_sender_phrase(comm, source, declaration).text, tag);
}

/* Whatever has been sent by now is early, even if this process had not yet noticed it. */
void pc_check_receive_is_in_time(const struct pc_user_call *call, const struct pc_route *route)
{
    struct pc_status early;
    pc_advance();
    if (pc_route_peek(route, &early))
        pc_check_early_message(call, route->comm, early.source, early.tag, early.stamp);
}

void pc_check_received(const struct pc_user_call *call, const struct pc_comm *comm,
                       const struct pc_data *data, const struct pc_status *status)
{
    if (!status->error)
        pc_check_signature(call, comm, status->source, status->stamp, status->bytes, data);
}

struct pc_watch *pc_watch_new(int most)
{
    struct pc_watch *watch =
        most <= USUAL_REGIONS
            ? pc_spare_take(&spares)
            : pc_resize(NULL, 1, sizeof *watch + (size_t)most * sizeof *watch->regions);
    watch->is_spare = most <= USUAL_REGIONS;
    watch->call = pc_current_call();
    watch->reserving = false;
    watch->route.comm = NULL;
    watch->count = 0;
    return watch;
}

const struct pc_user_call *pc_watch_call(const struct pc_watch *watch)
{
    return &watch->call;
}

void pc_watch_buffer(struct pc_watch *watch, struct pc_data data, bool written)
{
    if (!pc_data_size(&data))
        return;
    pc_hold(data.type);
    struct pc_region *region = &watch->regions[watch->count++];
    region->data = data;
    region->written = written;
    region->call = &watch->call;
}

void pc_watch_receive(struct pc_watch *watch, const struct pc_route *route,
                      const struct pc_data *data)
{
    if (route->rank == PC_PROC_NULL)
        return;
    watch->route = *route;
    watch->received = *data;
    if (route->channel == PC_CHANNEL_USER)
        pc_watch_buffer(watch, *data, true);
}

void pc_watch_begin(struct pc_watch *watch)
{
    for (int i = 0; i < watch->count; i++)
        pc_region_reserve(&watch->regions[i]);
    watch->reserving = true;
}

static uint64_t checksum_of(const struct pc_watch *watch)
{
    uint64_t checksum = 0;
    for (int i = 0; i < watch->count; i++)
        if (!watch->regions[i].written)
            checksum = 3 * checksum + pc_checksum(&watch->regions[i].data);
    return checksum;
}

static void stop_reserving(struct pc_watch *watch)
{
    for (int i = 0; watch->reserving && i < watch->count; i++)
        pc_region_release(&watch->regions[i]);
    watch->reserving = false;
}

static void free_watch(struct pc_watch *watch)
{
    stop_reserving(watch);
    for (int i = 0; i < watch->count; i++)
        pc_release(watch->regions[i].data.type);
    if (watch->is_spare)
        pc_spare_give_back(&spares, watch);
    else
        free(watch);
}

static struct pc_watch *watch_in(const struct pc_request *request)
{
    return PC_CONTAINER(request->class, struct pc_watch, class);
}

static int start(struct pc_request *request)
{
    struct pc_watch *watch = watch_in(request);
    pc_watch_begin(watch);
    if (watch->route.comm && watch->route.channel == PC_CHANNEL_USER)
        pc_check_receive_is_in_time(&watch->call, &watch->route);
    int error = watch->class.original->start(request);
    if (error)
        stop_reserving(watch);
    else
        watch->checksum = checksum_of(watch);
    return error;
}

static int conclude(struct pc_request *request, bool last)
{
    struct pc_watch *watch = watch_in(request);
    if (watch->reserving && checksum_of(watch) != watch->checksum) {
        struct pc_user_call ending = pc_current_call();
        pc_mistake(&watch->call, PC_ERR_BUFFER,
                   "the send buffer was changed before %s finished the request.",
                   pc_call_phrase(&ending).text);
    }
    if (watch->reserving && watch->route.comm)
        pc_check_received(&watch->call, watch->route.comm, &watch->received, &request->status);
    stop_reserving(watch);
    return watch->class.original->conclude ? watch->class.original->conclude(request, last) : 0;
}

/* The user will learn in some other way when the buffers are theirs again. */
static int abandon(struct pc_request *request)
{
    struct pc_watch *watch = watch_in(request);
    int error = watch->class.original->abandon ? watch->class.original->abandon(request) : 0;
    if (!error)
        stop_reserving(watch);
    return error;
}

static void destroy(struct pc_request *request)
{
    struct pc_watch *watch = watch_in(request);
    request->class = watch->class.original;
    request->class->destroy(request);
    free_watch(watch);
}

void pc_watch_attach(struct pc_watch *watch, struct pc_request *request)
{
    if (!request) {
        free_watch(watch);
        return;
    }
    watch->class = (struct pc_request_class){.start = request->class->start ? start : NULL,
                                             .cancel = request->class->cancel,
                                             .conclude = conclude,
                                             .abandon = abandon,
                                             .destroy = destroy,
                                             .original = request->class};
    request->class = &watch->class;
    if (watch->reserving)
        watch->checksum = checksum_of(watch);
}

const struct pc_watch *pc_watch_of(const struct pc_request *request)
{
    return request->class->original ? watch_in(request) : NULL;
}
