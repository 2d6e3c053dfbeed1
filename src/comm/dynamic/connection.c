#include "comm/dynamic/connection.h"

#include "base/error.h"
#include "base/memory.h"
#include "collective/collective.h"
#include "comm/bridge.h"
#include "comm/draft.h"
#include "comm/dup.h"
#include "comm/dynamic/outsiders.h"
#include "comm/dynamic/wait.h"
#include "job/job.h"
#include "job/spread.h"
#include "message/lifecycle.h"
#include "message/progress.h"
#include "message/remote.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct link_bridge {
    struct pc_bridge bridge;
    int link, error;
};

static bool say_hello(int link)
{
    return pc_link_send(link, &(struct pc_note){.verb = PC_VERB_HELLO});
}

static bool hear_hello(int link, int64_t deadline)
{
    struct pc_note note;
    bool heard = pc_wait_for_note(link, &note, deadline);
    pc_note_close_files(&note);
    return heard;
}

static int await_caller(int listener, int64_t deadline)
{
    while (pc_wait_for_descriptor(listener, POLLIN, deadline)) {
        int link = pc_link_accept(listener, NULL);
        if (link >= 0 || (errno != EAGAIN && errno != EACCES && errno != ECONNABORTED))
            return link;
        if (errno == EAGAIN && poll(&(struct pollfd){.fd = listener}, 1, 0) > 0)
            return pc_fail(-1, "another thread has closed it.");
    }
    return -1;
}

/* Closes the link if the caller has given up. */
static bool greet(int link)
{
    if (say_hello(link) && hear_hello(link, PC_NO_DEADLINE))
        return true;
    close(link);
    return false;
}

int pc_connection_answer(int listener, int64_t deadline)
{
    int link;
    while ((link = await_caller(listener, deadline)) >= 0 && !greet(link))
        continue;
    return link;
}

int pc_connection_answer_once(int listener, const char *if_gone)
{
    int link = await_caller(listener, PC_NO_DEADLINE);
    return link < 0 || greet(link) ? link : pc_fail(-1, "%s", if_gone);
}

int pc_connection_confirm(int link, int64_t deadline)
{
    if (hear_hello(link, deadline) && say_hello(link))
        return link;
    close(link);
    return -1;
}

int pc_connection_call(uint64_t key, int64_t deadline)
{
    int link = pc_link_connect(key, SOCK_NONBLOCK);
    if (link < 0 && errno == ECONNREFUSED)
        return pc_fail(-1, "no process on this host has it open.");
    if (link < 0 && errno == EAGAIN)
        return pc_fail(-1, "too many processes are waiting there already.");
    return link < 0 ? -1 : pc_connection_confirm(link, deadline);
}

static bool send_bytes(int link, const void *bytes, size_t size)
{
    struct pc_note note = {.verb = PC_VERB_DONE};
    bool sent = pc_note_add_parcel(&note, bytes, size) && pc_link_send(link, &note);
    pc_note_close_files(&note);
    return sent;
}

static bool receive_bytes(int link, void *bytes, size_t wanted)
{
    struct pc_note note;
    size_t size = 0;
    if (!pc_wait_for_note(link, &note, PC_NO_DEADLINE))
        return false;
    char *parcel = note.file_count ? pc_parcel_open(note.files[0], &size) : NULL;
    bool whole = parcel && size == wanted;
    if (whole && size)
        memcpy(bytes, parcel, size);
    free(parcel);
    pc_note_close_files(&note);
    return whole || pc_fail(false, "it sent %zu bytes in place of %zu.", size, wanted);
}

static int swap(struct pc_bridge *bridge, const void *out, size_t out_bytes, void *in,
                size_t in_bytes)
{
    struct link_bridge *own = PC_CONTAINER(bridge, struct link_bridge, bridge);
    if (send_bytes(own->link, out, out_bytes) && receive_bytes(own->link, in, in_bytes))
        return 0;
    return pc_fail(own->error, "lost the other group's root: %s", pc_failure());
}

/* Returns the number of the process at the other end, or -1 if that is gone. */
static int identify(struct link_bridge *own)
{
    struct pc_process_name name = pc_process_name(pc_self.rank), other = {0};
    int process;
    bool known = swap(&own->bridge, &name, sizeof name, &other, sizeof other) == 0 &&
                 pc_process_find(other, &process) == 0;
    return known ? process : -1;
}

int pc_connection_build(struct pc_comm *comm, int root, struct pc_connection connection,
                        struct pc_comm **result)
{
    int link = connection.link;
    struct link_bridge own = {{swap, link < 0 ? connection.error : 0}, link, connection.error};
    int error = pc_intercomm_build(comm, root, &own.bridge, result);
    int other = !error && link >= 0 && !connection.one_launcher ? identify(&own) : -1;
    if (other >= 0)
        pc_outsiders_tie(link, other);
    else if (link >= 0)
        close(link);
    if (error)
        return error;
    pc_outsiders_review(NULL);
    /* Neither job may end before every process of the other has its segment. */
    if ((error = pc_barrier((*result)->whole, PC_BLOCKING)))
        pc_release(*result);
    return error;
}

int pc_connection_check(const struct pc_comm *comm, int root)
{
    int error = pc_comm_require_intra(comm, "comm");
    if (error)
        return error;
    if (root < 0 || root >= comm->local->size)
        return pc_fail(PC_ERR_ROOT, "root is %d, and the communicator's ranks are 0 to %d.", root,
                       comm->local->size - 1);
    for (int rank = 0; pc_spread.hosts > 1 && rank < comm->local->size; rank++)
        if (pc_process_host(pc_group_process(comm->local, rank)) != pc_spread.host)
            return pc_fail(PC_ERR_UNSUPPORTED_OPERATION,
                           "comm spans several hosts, and jobs can be spawned and connected only "
                           "within one. Use a communicator from MPI_Comm_split_type.");
    return 0;
}

int pc_comm_disconnect(struct pc_comm *comm)
{
    if (pc_object_is_predefined(&comm->entity.object))
        return pc_fail(PC_ERR_COMM, "a predefined communicator cannot be disconnected.");
    int error = pc_comm_free(comm);
    if (error)
        return error;
    pc_comm_settle(comm);
    if ((error = pc_barrier(pc_comm_everyone(comm), PC_BLOCKING)))
        return error;
    /* What the others sent has left them by now, but may not have been handled here. */
    pc_messages_catch_up();
    pc_remote_await_pieces(comm);
    pc_outsiders_review(comm);
    return 0;
}
