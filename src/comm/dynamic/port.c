#include "comm/dynamic/port.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "comm/dynamic/connection.h"
#include "comm/dynamic/wait.h"
#include "job/job.h"
#include "job/words.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define PREFIX "parcell-port-"

enum { KEY_DIGITS = 16, CONNECT_SECONDS = 180 };

struct port {
    int listener;
    int users; /* the table, and each thread that is accepting */
};

static struct pc_map open_ports;

static bool parse_name(const char *name, uint64_t *key)
{
    if (!name)
        return pc_fail(false, "port_name is NULL.");
    const char *digits = pc_starts_with(name, PREFIX) ? name + strlen(PREFIX) : "";
    /* A name that went through a file or a terminal often keeps its newline. */
    if (strspn(digits, "0123456789abcdef") != KEY_DIGITS ||
        digits[KEY_DIGITS + strspn(digits + KEY_DIGITS, " \r\n")])
        return pc_fail(false, "\"%.80s\" is not a name that MPI_Open_port gave.", name);
    *key = strtoull(digits, NULL, 16);
    return true;
}

static struct port *find_own(const char *name, uint64_t *key)
{
    if (!parse_name(name, key))
        return NULL;
    struct port *port = pc_map_get(&open_ports, *key);
    return port ? port : pc_fail(NULL, "%.80s is not a port that this process has open.", name);
}

static void release(struct port *port)
{
    if (--port->users)
        return;
    close(port->listener);
    free(port);
}

int pc_open_port(char *name)
{
    uint64_t key = pc_link_new_key();
    int listener = pc_link_listen(key);
    if (listener < 0)
        return PC_ERR_OTHER;
    pc_map_put(&open_ports, key, pc_clone(&(struct port){listener, 1}, sizeof(struct port)));
    snprintf(name, sizeof PREFIX + KEY_DIGITS, PREFIX "%016llx", (unsigned long long)key);
    return 0;
}

int pc_close_port(const char *name)
{
    uint64_t key;
    struct port *port = find_own(name, &key);
    if (!port)
        return PC_ERR_PORT;
    pc_map_remove(&open_ports, key);
    shutdown(port->listener, SHUT_RDWR); /* wakes a thread that is accepting */
    release(port);
    return 0;
}

static int64_t after(double seconds)
{
    return seconds < 1e9 ? pc_nanoseconds() + (int64_t)(seconds * 1e9) : PC_NO_DEADLINE;
}

/* As strtod, but a decimal point is good in every locale. */
static double read_number(const char *text, char **end)
{
    double number = strtod(text, end);
    locale_t plain = **end ? newlocale(LC_ALL_MASK, "C", (locale_t)0) : (locale_t)0;
    if (plain) {
        number = strtod_l(text, end, plain);
        freelocale(plain);
    }
    return number;
}

/* The hint "timeout" is in seconds. Without it the deadline is 0. */
static bool read_deadline(const struct pc_info *info, int64_t *deadline)
{
    const char *text = pc_info_lookup(info, "timeout");
    *deadline = 0;
    if (!text)
        return true;
    char *end;
    double seconds = read_number(text, &end);
    if (end == text || *end || !(seconds >= 0))
        return pc_fail(false, "the hint timeout is \"%.40s\", and must be a number of seconds.",
                       text);
    *deadline = after(seconds);
    return true;
}

static int answer(const char *name, int64_t deadline)
{
    uint64_t key;
    struct port *port = find_own(name, &key);
    if (!port || pc_job_need_launcher())
        return -1;
    port->users++;
    int link = pc_connection_answer(port->listener, deadline ? deadline : PC_NO_DEADLINE);
    release(port);
    return link >= 0 ? link : pc_fail(-1, "cannot accept at %.29s: %s", name, pc_failure());
}

static int call(const char *name, int64_t deadline)
{
    uint64_t key;
    if (!parse_name(name, &key) || pc_job_need_launcher())
        return -1;
    int link = pc_connection_call(key, deadline ? deadline : after(CONNECT_SECONDS));
    return link >= 0 ? link : pc_fail(-1, "cannot connect to %.29s: %s", name, pc_failure());
}

static int connect_by(int (*reach)(const char *name, int64_t deadline), const char *name,
                      const struct pc_info *info, int root, struct pc_comm *comm,
                      struct pc_comm **result)
{
    int64_t deadline;
    int error = pc_connection_check(comm, root);
    if (error)
        return error;
    struct pc_connection connection = {.link = -1, .error = PC_ERR_PORT};
    if (comm->rank == root && !read_deadline(info, &deadline))
        connection.error = PC_ERR_INFO_VALUE;
    else if (comm->rank == root)
        connection.link = reach(name, deadline);
    return pc_connection_build(comm, root, connection, result);
}

int pc_comm_accept(const char *name, const struct pc_info *info, int root, struct pc_comm *comm,
                   struct pc_comm **result)
{
    return connect_by(answer, name, info, root, comm, result);
}

int pc_comm_connect(const char *name, const struct pc_info *info, int root, struct pc_comm *comm,
                    struct pc_comm **result)
{
    return connect_by(call, name, info, root, comm, result);
}
