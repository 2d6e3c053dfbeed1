#include "base/lane.h"
#include "message/inbox.h"
#include "message/progress.h"
#include "message/receive.h"
#include "profile/profile.h"

struct probe {
    struct pc_route route;
    struct pc_message **taken; /* NULL unless it is a matched probe */
    struct pc_status *status;
};

static struct pc_message no_process = {
    .object = PC_PREDEFINED_OBJECT(PC_KIND_MESSAGE, PC_MESSAGE_NO_PROC),
    .arrived.envelope = {PC_PROC_NULL, PC_ANY_TAG},
};

void pc_probes_start(void)
{
    pc_object_predefine(&no_process.object);
}

static void destroy_message(struct pc_object *object)
{
    struct pc_message *message = (struct pc_message *)object;
    struct pc_comm *comm = message->comm;
    pc_message_free(message);
    pc_release(comm);
}

static bool finds(void *argument)
{
    const struct probe *probe = argument;
    bool is_null = probe->route.rank == PC_PROC_NULL;
    struct pc_message *message = is_null ? &no_process : pc_inbox_find(&probe->route, probe->taken);
    if (!message)
        return false;
    if (probe->status)
        *probe->status = (struct pc_status){.source = message->arrived.envelope.source,
                                            .tag = message->arrived.envelope.tag,
                                            .stamp = message->heading.stamp,
                                            .bytes = message->heading.offer.size,
                                            .filled = true};
    if (probe->taken && !is_null) {
        pc_object_init(&message->object, PC_KIND_MESSAGE, destroy_message);
        message->comm = pc_hold(probe->route.comm);
    }
    if (probe->taken)
        *probe->taken = message;
    return true;
}

static bool finds_observed(void *argument)
{
    const struct probe *probe = argument;
    const struct pc_message *message =
        probe->route.rank == PC_PROC_NULL ? NULL : pc_inbox_find(&probe->route, false);
    if (message)
        pc_profile_heard(message->heading.process, probe);
    return finds(argument);
}

bool pc_route_peek(const struct pc_route *route, struct pc_status *status)
{
    return finds(&(struct probe){.route = *route, .status = status});
}

int pc_mprobe(int source, int tag, struct pc_comm *comm, struct pc_message **message,
              struct pc_status *status)
{
    struct probe probe = {{pc_hold(comm), source, tag, PC_CHANNEL_USER, 0}, message, status};
    pc_wait_for(pc_lane.observed ? finds_observed : finds, &probe,
                &(struct pc_awaited){.probe = &probe.route});
    pc_release(comm);
    return 0;
}

int pc_improbe(int source, int tag, struct pc_comm *comm, bool *flag, struct pc_message **message,
               struct pc_status *status)
{
    struct probe probe = {{pc_hold(comm), source, tag, PC_CHANNEL_USER, 0}, message, status};
    *flag = finds(&probe);
    if (!*flag) {
        pc_poll_for(&(struct pc_awaited){.probe = &probe.route});
        *flag = finds(&probe);
    }
    pc_release(comm);
    return 0;
}

int pc_probe(int source, int tag, struct pc_comm *comm, struct pc_status *status)
{
    return pc_mprobe(source, tag, comm, NULL, status);
}

int pc_iprobe(int source, int tag, struct pc_comm *comm, bool *flag, struct pc_status *status)
{
    return pc_improbe(source, tag, comm, flag, NULL, status);
}
