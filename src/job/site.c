#include "job/site.h"

#include "base/map.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FRAMES = 48 };

static struct link_map *module_of(void *address)
{
    Dl_info info;
    struct link_map *module = NULL;
    return address && dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) ? module : NULL;
}

void pc_site_of(struct pc_site *site, void *caller)
{
    struct link_map *module = module_of(caller);
    *site = (struct pc_site){0};
    if (!module)
        return;
    /* One byte back is inside the call, whose line may not be the next instruction's. */
    site->address = (uintptr_t)caller - 1 - module->l_addr;
    if (*module->l_name)
        snprintf(site->module, sizeof site->module, "%s", module->l_name);
    else if (readlink("/proc/self/exe", site->module, sizeof site->module - 1) < 0)
        site->module[0] = '\0';
}

/* The checker asks in every call, and dladdr searches a whole symbol table. */
static bool is_in_binding(void *address)
{
    static struct pc_map known;
    static bool answers[] = {false, true};
    bool *answer = pc_map_get(&known, (uintptr_t)address);
    if (!answer) {
        struct link_map *module = module_of(address);
        answer = &answers[module && strstr(module->l_name, "/libmpi")];
        pc_map_put(&known, (uintptr_t)address, answer);
    }
    return *answer;
}

void *pc_caller_past_bindings(void *caller)
{
    void *frames[MOST_FRAMES];
    int count = is_in_binding(caller) ? backtrace(frames, MOST_FRAMES) : 0, at = 0;
    while (at < count && frames[at] != caller)
        at++;
    while (at < count && is_in_binding(frames[at]))
        at++;
    return at < count ? frames[at] : caller;
}
