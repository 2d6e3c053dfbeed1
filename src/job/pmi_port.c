#include "job/pmi_port.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/hosts.h"
#include "job/manager.h"
#include "job/module.h"
#include "job/words.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* getaddrinfo is found at run time, since linking it into a static program draws a warning. */
static bool look_up(const char *host, struct in_addr *address)
{
    void *libc = pc_module_open("libc.so.6");
    __typeof__(getaddrinfo) *find = libc ? dlsym(libc, "getaddrinfo") : NULL;
    __typeof__(freeaddrinfo) *release = libc ? dlsym(libc, "freeaddrinfo") : NULL;
    struct addrinfo *found;
    if (!find || !release || find(host, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found))
        return pc_fail(false, "cannot find the address of \"%.80s\".", host);
    *address = ((struct sockaddr_in *)found->ai_addr)->sin_addr;
    release(found);
    return true;
}

/* Hydra's daemon is on the rank's own host, whose name need not be in any directory. */
static bool find_address(const char *host, struct in_addr *address)
{
    if (inet_pton(AF_INET, host, address) == 1)
        return true;
    address->s_addr = htonl(INADDR_LOOPBACK);
    return pc_is_this_host(host) || look_up(host, address);
}

static bool parse(const char *text, struct sockaddr_in *address)
{
    char *host = pc_clone_string(text), *colon = strrchr(host, ':');
    int port = 0;
    if (colon)
        *colon = '\0';
    bool good = (colon || pc_fail(false, "it is not HOST:PORT.")) &&
                pc_parse_number(colon + 1, 1, UINT16_MAX, &port) &&
                find_address(host, &address->sin_addr);
    address->sin_port = htons((uint16_t)port);
    free(host);
    return good;
}

static int call(const struct sockaddr_in *address)
{
    struct timeval patience = {.tv_sec = PC_MANAGER_SECONDS};
    int channel = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (channel < 0)
        return pc_fail(-1, "socket: %m.");
    setsockopt(channel, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (!TEMP_FAILURE_RETRY(connect(channel, (const struct sockaddr *)address, sizeof *address)))
        return channel;
    pc_describe_failure("connect: %m.");
    close(channel);
    return -1;
}

int pc_pmi_connect(const char *address)
{
    struct sockaddr_in parsed = {.sin_family = AF_INET};
    int channel = parse(address, &parsed) ? call(&parsed) : -1;
    return channel >= 0 ? channel : pc_fail(-1, "PMI_PORT=%.80s: %s", address, pc_failure());
}
