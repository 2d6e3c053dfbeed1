#include "comm/hardware.h"

#include "parcell/constants.h"

#if __has_include(<hwloc.h>)

#include <dlfcn.h>
#include <hwloc.h>
#include <string.h>

#define SCHEME "hwloc://"

/* From large to small, as far as that is the same on all machines. */
static const struct {
    hwloc_obj_type_t type;
    const char *name;
} kinds[PC_RESOURCE_KINDS] = {
    {HWLOC_OBJ_MACHINE, SCHEME "Machine"}, {HWLOC_OBJ_PACKAGE, SCHEME "Package"},
    {HWLOC_OBJ_DIE, SCHEME "Die"},         {HWLOC_OBJ_NUMANODE, SCHEME "NUMANode"},
    {HWLOC_OBJ_GROUP, SCHEME "Group"},     {HWLOC_OBJ_L5CACHE, SCHEME "L5Cache"},
    {HWLOC_OBJ_L4CACHE, SCHEME "L4Cache"}, {HWLOC_OBJ_L3CACHE, SCHEME "L3Cache"},
    {HWLOC_OBJ_CORE, SCHEME "Core"},       {HWLOC_OBJ_L2CACHE, SCHEME "L2Cache"},
    {HWLOC_OBJ_L1CACHE, SCHEME "L1Cache"}, {HWLOC_OBJ_PU, SCHEME "PU"},
};

static struct {
    __typeof__(hwloc_topology_init) *topology_init;
    __typeof__(hwloc_topology_set_flags) *topology_set_flags;
    __typeof__(hwloc_topology_load) *topology_load;
    __typeof__(hwloc_topology_destroy) *topology_destroy;
    __typeof__(hwloc_get_type_depth) *get_type_depth;
    __typeof__(hwloc_get_nbobjs_by_depth) *get_nbobjs_by_depth;
    __typeof__(hwloc_get_obj_by_depth) *get_obj_by_depth;
    __typeof__(hwloc_get_cpubind) *get_cpubind;
    __typeof__(hwloc_type_sscanf) *type_sscanf;
    __typeof__(hwloc_bitmap_alloc) *bitmap_alloc;
    __typeof__(hwloc_bitmap_free) *bitmap_free;
    __typeof__(hwloc_bitmap_isincluded) *bitmap_isincluded;
} hwloc;

#define FIND(library, name) (hwloc.name = (__typeof__(hwloc.name))dlsym(library, "hwloc_" #name))

/* Not through pc_module_open: hwloc starts no thread, so a static program can use it too. */
static bool find_functions(void)
{
    void *library = dlopen("libhwloc.so.15", RTLD_NOW | RTLD_LOCAL);
    return library && FIND(library, topology_init) && FIND(library, topology_set_flags) &&
           FIND(library, topology_load) && FIND(library, topology_destroy) &&
           FIND(library, get_type_depth) && FIND(library, get_nbobjs_by_depth) &&
           FIND(library, get_obj_by_depth) && FIND(library, get_cpubind) &&
           FIND(library, type_sscanf) && FIND(library, bitmap_alloc) &&
           FIND(library, bitmap_free) && FIND(library, bitmap_isincluded);
}

static hwloc_topology_t discover(void)
{
    hwloc_topology_t host;
    if (!find_functions() || hwloc.topology_init(&host) != 0)
        return NULL;
    /* Processes in different cgroups must still count the same instances. */
    hwloc.topology_set_flags(host, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (hwloc.topology_load(host) == 0)
        return host;
    hwloc.topology_destroy(host);
    return NULL;
}

/* NULL without hwloc. Discovery is slow, so its result is kept for the life of the process. */
static hwloc_topology_t this_host(void)
{
    static hwloc_topology_t host;
    static bool tried;
    if (!tried)
        host = discover();
    tried = true;
    return host;
}

static int depth_of(hwloc_topology_t host, int kind)
{
    return hwloc.get_type_depth(host, kinds[kind].type);
}

static struct pc_resource locate(hwloc_topology_t host, int kind, hwloc_const_cpuset_t binding)
{
    int depth = depth_of(host, kind);
    struct pc_resource resource = {.home = PC_UNDEFINED};
    if (depth == HWLOC_TYPE_DEPTH_UNKNOWN || depth == HWLOC_TYPE_DEPTH_MULTIPLE)
        return resource;
    resource.instances = (int)hwloc.get_nbobjs_by_depth(host, depth);
    for (int i = 0; i < resource.instances && resource.home == PC_UNDEFINED; i++)
        if (hwloc.bitmap_isincluded(binding, hwloc.get_obj_by_depth(host, depth, i)->cpuset))
            resource.home = i;
    return resource;
}

struct pc_placement pc_placement(void)
{
    struct pc_placement placement;
    hwloc_topology_t host = this_host();
    hwloc_cpuset_t binding = host ? hwloc.bitmap_alloc() : NULL;
    bool known = binding && hwloc.get_cpubind(host, binding, HWLOC_CPUBIND_PROCESS) == 0;
    for (int kind = 0; kind < PC_RESOURCE_KINDS; kind++)
        placement.of[kind] =
            known ? locate(host, kind, binding) : (struct pc_resource){.home = PC_UNDEFINED};
    if (binding)
        hwloc.bitmap_free(binding);
    return placement;
}

const char *pc_resource_name(int kind)
{
    return kinds[kind].name;
}

int pc_resource_kind(const char *name)
{
    hwloc_obj_type_t type;
    if (strncmp(name, SCHEME, strlen(SCHEME)) == 0)
        name += strlen(SCHEME);
    if (!this_host() || hwloc.type_sscanf(name, &type, NULL, 0) != 0)
        return PC_UNDEFINED;
    for (int kind = 0; kind < PC_RESOURCE_KINDS; kind++)
        if (kinds[kind].type == type)
            return kind;
    return PC_UNDEFINED;
}

#else /* Built without hwloc's header, the library acts as if it could not be loaded. */

struct pc_placement pc_placement(void)
{
    struct pc_placement placement;
    for (int kind = 0; kind < PC_RESOURCE_KINDS; kind++)
        placement.of[kind] = (struct pc_resource){.home = PC_UNDEFINED};
    return placement;
}

const char *pc_resource_name(int kind)
{
    (void)kind;
    return "";
}

int pc_resource_kind(const char *name)
{
    (void)name;
    return PC_UNDEFINED;
}

#endif
