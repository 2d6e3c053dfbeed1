#include "job/hosts.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/words.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <ifaddrs.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/utsname.h>

#define BLANKS " \t\r\n"

static bool has_address(const struct sockaddr *own, int family, const void *address)
{
    if (!own || own->sa_family != family)
        return false;
    if (family == AF_INET)
        return memcmp(&((const struct sockaddr_in *)own)->sin_addr, address, 4) == 0;
    return memcmp(&((const struct sockaddr_in6 *)own)->sin6_addr, address, 16) == 0;
}

static bool is_own_address(const char *name)
{
    struct in6_addr address;
    struct ifaddrs *interfaces;
    int family = strchr(name, ':') ? AF_INET6 : AF_INET;
    if (inet_pton(family, name, &address) != 1)
        return false;
    bool own =
        family == AF_INET ? address.s6_addr[0] == IN_LOOPBACKNET : IN6_IS_ADDR_LOOPBACK(&address);
    if (own || getifaddrs(&interfaces) != 0)
        return own;
    for (struct ifaddrs *each = interfaces; each; each = each->ifa_next)
        own |= has_address(each->ifa_addr, family, &address);
    freeifaddrs(interfaces);
    return own;
}

/* One of the two may lack the domain. */
static bool same_name(const char *a, const char *b)
{
    size_t length = strcspn(a, ".");
    if (strchr(a, '.') && strchr(b, '.'))
        return strcasecmp(a, b) == 0;
    return length == strcspn(b, ".") && strncasecmp(a, b, length) == 0;
}

const char *pc_this_host(void)
{
    static struct utsname system;
    uname(&system);
    return system.nodename;
}

bool pc_is_this_host(const char *name)
{
    return same_name(name, "localhost") || same_name(name, pc_this_host()) || is_own_address(name);
}

/* No launcher takes an IPv6 address. */
static bool is_plain_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == name || !strchr("-._", *at)))
            return false;
    return *name;
}

void pc_hosts_add(struct pc_hosts *hosts, struct pc_host host)
{
    if (!(hosts->count & (hosts->count - 1))) /* it is full at each power of two */
        hosts->entries = pc_resize(hosts->entries, 2 * (size_t)hosts->count + 1, sizeof host);
    host.name = pc_clone_string(host.name);
    hosts->entries[hosts->count++] = host;
}

/* Other launchers' attributes, such as max_slots=8 or ifhn=name, mean nothing here. */
static bool read_entry(struct pc_hosts *hosts, char *entry)
{
    char *rest, *name = strtok_r(entry, BLANKS, &rest);
    if (!name)
        return true;
    int count = 1;
    char *colon = strchr(name, ':');
    if (colon && colon == strrchr(name, ':')) { /* several make an IPv6 address */
        *colon = '\0';
        if (!pc_parse_number(colon + 1, 1, INT_MAX, &count))
            return false;
    }
    for (char *word; (word = strtok_r(NULL, BLANKS, &rest));) {
        if (!strchr(word, '='))
            return pc_fail(false, "\"%.64s\" follows a host, and is not KEY=VALUE.", word);
        if (strncmp(word, "slots=", 6) == 0 && !pc_parse_number(word + 6, 1, INT_MAX, &count))
            return false;
    }
    bool is_here = pc_is_this_host(name);
    if (!is_here && !is_plain_name(name))
        return pc_fail(false, "\"%.80s\" is neither a host's name nor an IPv4 address.", name);
    pc_hosts_add(hosts, (struct pc_host){name, count, is_here});
    return true;
}

bool pc_hosts_in_list(struct pc_hosts *hosts, const char *list)
{
    if (!list[strspn(list, "," BLANKS)])
        return pc_fail(false, "the list names no host.");
    char *copy = pc_clone_string(list);
    bool good = true;
    for (char *rest = copy, *entry; good && (entry = strsep(&rest, ","));)
        good = read_entry(hosts, entry);
    free(copy);
    return good;
}

bool pc_hosts_in_file(struct pc_hosts *hosts, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return pc_fail(false, "cannot read %.200s: %m.", path);
    char *line = NULL;
    size_t room = 0;
    int before = hosts->count;
    bool good = true;
    for (long number = 1; good && getline(&line, &room, file) >= 0; number++) {
        line[strcspn(line, "#")] = '\0';
        good = read_entry(hosts, line) ||
               pc_fail(false, "%.200s, line %ld: %s", path, number, pc_failure());
    }
    free(line);
    fclose(file);
    return good && (hosts->count > before || pc_fail(false, "%.200s names no host.", path));
}

const char *pc_hosts_other(const struct pc_hosts *hosts)
{
    for (int i = 0; i < hosts->count; i++)
        if (!hosts->entries[i].is_here)
            return hosts->entries[i].name;
    return NULL;
}

void pc_hosts_free(struct pc_hosts *hosts)
{
    for (int i = 0; i < hosts->count; i++)
        free(hosts->entries[i].name);
    free(hosts->entries);
    *hosts = (struct pc_hosts){0};
}
