#include "check/finding.h"

#include "base/error.h"
#include "base/map.h"
#include "job/site.h"
#include "job/source_lines.h"
#include "object/errcode.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct pc_user_call pc_current_call(void)
{
    struct pc_user_call call = pc_lane.call;
    call.caller = pc_caller_past_bindings(call.caller);
    return call;
}

/* The one that was installed with this library, or else any on the path. */
static const char *find_tool(void)
{
    static char path[PATH_MAX];
    struct pc_site library;
    pc_site_of(&library, path + 1);
    const char *slash = strrchr(library.module, '/');
    if (slash)
        snprintf(path, sizeof path, "%.*s/../bin/parcell", (int)(slash - library.module),
                 library.module);
    return access(path, X_OK) == 0 ? path : "parcell";
}

struct pc_phrase pc_site_phrase(const char *call, const struct pc_site *site)
{
    struct pc_phrase phrase;
    pc_source_lines_from(find_tool());
    const char *line = *site->module ? pc_source_line(site) : NULL;
    const char *slash = strrchr(site->module, '/');
    if (line)
        snprintf(phrase.text, sizeof phrase.text, "%.64s at %.128s", call, line);
    else if (slash)
        snprintf(phrase.text, sizeof phrase.text, "%.64s at %.100s+0x%llx", call, slash + 1,
                 (unsigned long long)site->address);
    else
        snprintf(phrase.text, sizeof phrase.text, "%.64s", call);
    return phrase;
}

struct pc_phrase pc_call_phrase(const struct pc_user_call *call)
{
    struct pc_site site;
    pc_site_of(&site, call->caller);
    return pc_site_phrase(call->name, &site);
}

struct pc_phrase pc_peer_phrase(const struct pc_comm *comm, int rank)
{
    struct pc_phrase phrase;
    const char *name = comm->entity.name;
    if (comm->entity.object.handle == PC_COMM_WORLD)
        snprintf(phrase.text, sizeof phrase.text, "rank %d", rank);
    else
        snprintf(phrase.text, sizeof phrase.text, "%srank %d of %.128s",
                 pc_comm_is_inter(comm) ? "remote " : "", rank,
                 name && *name ? name : "the communicator");
    return phrase;
}

void pc_mistake(const struct pc_user_call *call, int error, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pc_report("check: %s: %s (%s)", pc_call_phrase(call).text, text, pc_error_name(error));
    pc_exit(error);
}

bool pc_first_warning_at(const struct pc_user_call *call)
{
    static struct pc_map warned;
    bool is_first = !pc_map_get(&warned, (uintptr_t)call->caller);
    pc_map_put(&warned, (uintptr_t)call->caller, &warned);
    return is_first;
}
