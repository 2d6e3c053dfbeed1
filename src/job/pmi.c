/* The client of a manager that speaks PMI, over the socket PMI_FD or a connection to PMI_PORT. */
#include "job/manager.h"

#include "base/clock.h"
#include "base/error.h"
#include "job/foreign.h"
#include "job/job.h"
#include "job/pmi_port.h"
#include "job/pmi_wire.h"
#include "job/words.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LONGEST_STORE_NAME = 256 };

static int channel = -1, own_rank;
static pid_t owner;
static atomic_bool is_finished, is_exiting;
static bool is_out_of_step; /* an answer is overdue, and would be taken for the next one */
static char store[LONGEST_STORE_NAME + 1];
static struct pc_pmi_reader reader;
static struct pc_pmi_line answer;

/* A deadline of 0 is none. */
static bool receive(int64_t deadline)
{
    int64_t left = deadline ? pc_max((deadline - pc_nanoseconds()) / 1000000, 0) : -1;
    if (poll(&(struct pollfd){.fd = channel, .events = POLLIN}, 1, (int)left) == 0)
        return pc_fail(false, "it has not answered in %d s.", PC_MANAGER_SECONDS);
    ssize_t got =
        recv(channel, reader.bytes + reader.filled, PC_PMI_LINE - reader.filled, MSG_DONTWAIT);
    if (got == 0)
        return pc_fail(false, "it has hung up.");
    if (got < 0)
        return errno == EAGAIN || errno == EINTR || pc_fail(false, "recv: %m.");
    reader.filled += (size_t)got;
    return true;
}

static bool hear(const char *expected)
{
    bool needs_ranks = strcmp(expected, "barrier_out") == 0;
    int64_t deadline = needs_ranks ? 0 : pc_nanoseconds() + PC_MANAGER_SECONDS * 1000000000LL;
    enum pc_pmi_outcome outcome;
    while ((outcome = pc_pmi_take_line(&reader, &answer)) == PC_PMI_INCOMPLETE && receive(deadline))
        continue;
    is_out_of_step = outcome != PC_PMI_TAKEN;
    return !is_out_of_step && pc_pmi_confirms(&answer, expected);
}

/* Slurm takes what one read gives for one request, so a line leaves in one piece. */
PC_PRINTF(2, 3) static bool ask(const char *expected, const char *format, ...)
{
    char line[PC_PMI_LINE];
    if (is_out_of_step)
        return pc_fail(false, "it has failed to answer before.");
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (TEMP_FAILURE_RETRY(send(channel, line, (size_t)length, MSG_NOSIGNAL)) != length)
        return pc_fail(false, "send: %m.");
    return hear(expected);
}

static bool number_in(const char *variable, int *number)
{
    const char *text = getenv(variable);
    if (!text)
        return pc_fail(false, "%s is not set.", variable);
    return pc_parse_number(text, 0, INT_MAX, number) ||
           pc_fail(false, "%s: %s", variable, pc_failure());
}

static bool take_descriptor(struct pc_manager_facts *facts)
{
    struct ucred maker;
    int fd;
    if (!number_in("PMI_FD", &fd) || !number_in("PMI_RANK", &facts->rank) ||
        !number_in("PMI_SIZE", &facts->size))
        return false;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &maker, &(socklen_t){sizeof maker}) != 0)
        return pc_fail(false,
                       "PMI_FD=%d is not an open socket. If a wrapper has closed it, give Hydra "
                       "-pmi-port, or srun --mpi=pmix.",
                       fd);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    pc_foreign_mark_channel_taken();
    channel = fd;
    facts->daemon = maker.pid > 0 ? maker.pid : facts->daemon;
    return true;
}

static bool hear_setting(const char *name, int *number)
{
    return hear("set") && pc_pmi_number(&answer, name, number);
}

static bool call_port(struct pc_manager_facts *facts)
{
    int id, debug;
    return number_in("PMI_ID", &id) && (channel = pc_pmi_connect(getenv("PMI_PORT"))) >= 0 &&
           ask("initack", "cmd=initack pmiid=%d\n", id) && hear_setting("size", &facts->size) &&
           hear_setting("rank", &facts->rank) && hear_setting("debug", &debug);
}

static bool learn_store(void)
{
    if (!ask("my_kvsname", "cmd=get_my_kvsname\n"))
        return false;
    const char *name = pc_pmi_field(&answer, "kvsname");
    if (!name || strlen(name) > LONGEST_STORE_NAME)
        return pc_fail(false, "it gave no name of at most %d bytes for its store.",
                       LONGEST_STORE_NAME);
    memcpy(store, name, strlen(name) + 1);
    return true;
}

/* A channel cannot be opened again, and a session may start until the process ends. */
static void say_goodbye(void)
{
    if (getpid() != owner)
        return;
    is_exiting = true;
    if (pc_self.seat)
        pc_self.seat->is_exiting = true;
    if (is_finished)
        pc_pmi_say_finalize(channel);
}

static bool open_channel(struct pc_manager_facts *facts)
{
    if (!(getenv("PMI_FD") ? take_descriptor(facts) : call_port(facts)) ||
        !ask("response_to_init", "cmd=init pmi_version=1 pmi_subversion=1\n") || !learn_store() ||
        !ask("appnum", "cmd=get_appnum\n") || !pc_pmi_number(&answer, "appnum", &facts->appnum) ||
        !ask("universe_size", "cmd=get_universe_size\n") ||
        !pc_pmi_number(&answer, "size", &facts->universe))
        return pc_fail(false, "cannot talk to the PMI launcher: %s", pc_failure());
    facts->channel = channel;
    own_rank = facts->rank;
    owner = getpid();
    return atexit(say_goodbye) == 0 || pc_fail(false, "out of memory.");
}

static bool put(const char *key, const char *text)
{
    return ask("put_result", "cmd=put kvsname=%s key=%s-%d value=%s\n", store, key, own_rank, text);
}

static bool fence(void)
{
    return ask("barrier_out", "cmd=barrier_in\n");
}

static bool get(int rank, const char *key, char text[PC_MANAGER_TEXT + 1])
{
    if (!ask("get_result", "cmd=get kvsname=%s key=%s-%d\n", store, key, rank))
        return false;
    const char *value = pc_pmi_field(&answer, "value");
    if (!value || strlen(value) > PC_MANAGER_TEXT)
        return pc_fail(false, "it gave no value of at most %d bytes.", PC_MANAGER_TEXT);
    memcpy(text, value, strlen(value) + 1);
    return true;
}

static bool set_finished(bool finished)
{
    is_finished = finished;
    if (is_exiting) /* the user finalizes in an exit handler that runs after ours */
        say_goodbye();
    return true;
}

static void abort_job(int status)
{
    pc_pmi_say_abort(channel, status);
}

const struct pc_manager pc_pmi = {open_channel, put, fence, get, set_finished, abort_job};
