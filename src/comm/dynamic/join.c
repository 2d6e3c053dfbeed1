/* Each end opens a port and sends its key. The end with the larger key connects, and both then say
 * whether all is well. Each reads exactly what the other wrote, so the socket is left as it was.
 */
#include "comm/dynamic/join.h"

#include "base/error.h"
#include "comm/dynamic/connection.h"
#include "comm/dynamic/wait.h"
#include "job/job.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define MARK "parcell"

struct greeting {
    char mark[sizeof MARK];
    uint64_t value;
};

static bool transfer(int socket, struct greeting *greeting, short direction)
{
    for (size_t done = 0; done < sizeof *greeting;) {
        char *at = (char *)greeting + done;
        size_t left = sizeof *greeting - done;
        if (!pc_wait_for_descriptor(socket, direction, PC_NO_DEADLINE))
            return false;
        ssize_t moved = direction == POLLOUT ? send(socket, at, left, MSG_DONTWAIT | MSG_NOSIGNAL)
                                             : recv(socket, at, left, MSG_DONTWAIT);
        if (moved == 0)
            return pc_fail(false, "the other end has closed the socket.");
        if (moved < 0 && errno != EAGAIN && errno != EINTR)
            return pc_fail(false, "cannot use the socket: %m.");
        done += (size_t)pc_max(moved, 0);
    }
    return true;
}

static bool trade(int socket, uint64_t ours, uint64_t *theirs)
{
    struct greeting greeting = {MARK, ours};
    if (!transfer(socket, &greeting, POLLOUT) || !transfer(socket, &greeting, POLLIN))
        return false;
    *theirs = greeting.value;
    return memcmp(greeting.mark, MARK, sizeof MARK) == 0 ||
           pc_fail(false, "what came over the socket is not from Parcell's MPI_Comm_join.");
}

/* Leaves the link at -1 if the two cannot reach each other. */
static int make_link(int socket, uint64_t key, int listener, int *link)
{
    uint64_t other_key, other_is_well;
    if (!trade(socket, key, &other_key))
        return PC_ERR_OTHER;
    bool calls = key > other_key;
    int called = calls ? pc_link_connect(other_key, SOCK_NONBLOCK) : -1;
    bool is_well =
        listener >= 0 && key != other_key && (!calls || called >= 0) && pc_job_need_launcher() == 0;
    bool traded = trade(socket, is_well, &other_is_well);
    if (!traded || !is_well || !other_is_well) {
        if (called >= 0)
            close(called);
        return traded ? 0 : PC_ERR_OTHER;
    }
    *link = calls ? pc_connection_confirm(called, PC_NO_DEADLINE)
                  : pc_connection_answer_once(listener, "the other end has gone.");
    return *link < 0 ? PC_ERR_OTHER : 0;
}

int pc_comm_join(int socket, struct pc_comm **result)
{
    struct pc_comm *self = pc_builtin_comm(PC_COMM_SELF);
    struct sockaddr_storage peer;
    if (!self)
        return pc_fail(PC_ERR_OTHER, "this needs MPI_Init; a session is not enough.");
    if (getpeername(socket, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) != 0)
        return pc_fail(PC_ERR_ARG, "fd is %d, which is not a connected socket: %m.", socket);
    uint64_t key = pc_link_new_key();
    int listener = pc_link_listen(key), link = -1;
    int error = make_link(socket, key, listener, &link);
    if (listener >= 0)
        close(listener);
    *result = NULL;
    struct pc_connection connection = {.link = link, .error = PC_ERR_OTHER};
    return link < 0 ? error : pc_connection_build(self, 0, connection, result);
}
