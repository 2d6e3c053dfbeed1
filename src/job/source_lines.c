#include "job/source_lines.h"

#include "base/memory.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* More different sites than this do not fit a report anyway. */
enum { MOST_SITES = 64 };

static struct known {
    struct pc_site site;
    char *line;
} * known[MOST_SITES];

static const char *named_tool;

void pc_source_lines_from(const char *tool)
{
    named_tool = tool;
}

static bool find_tool(char path[PATH_MAX])
{
    if (named_tool)
        return snprintf(path, PATH_MAX, "%s", named_tool) < PATH_MAX;
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof "parcell");
    char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
    return slash && memcpy(slash + 1, "parcell", sizeof "parcell");
}

/* Returns the child's pid, or 0. */
static pid_t start_tool(const struct pc_site *site, int output)
{
    char tool[PATH_MAX], address[32];
    char *words[] = {tool, "line", (char *)site->module, address, NULL};
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    snprintf(address, sizeof address, "%llx", (unsigned long long)site->address);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    bool started =
        find_tool(tool) && posix_spawnp(&child, tool, &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started ? child : 0;
}

static char *look_up(const struct pc_site *site)
{
    char text[PATH_MAX] = "";
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    pid_t child = start_tool(site, ends[1]);
    close(ends[1]);
    ssize_t length = read(ends[0], text, sizeof text - 1);
    close(ends[0]);
    if (child)
        waitpid(child, NULL, 0);
    for (ssize_t at = 0; at < length; at++)
        text[at] = iscntrl((unsigned char)text[at]) ? '\0' : text[at];
    const char *slash = strrchr(text, '/');
    return *text ? pc_clone_string(slash ? slash + 1 : text) : NULL;
}

const char *pc_source_line(const struct pc_site *site)
{
    for (int i = 0; i < MOST_SITES; i++) {
        if (!known[i])
            known[i] = pc_clone(&(struct known){*site, look_up(site)}, sizeof **known);
        if (known[i]->site.address == site->address && !strcmp(known[i]->site.module, site->module))
            return known[i]->line;
    }
    return NULL;
}
