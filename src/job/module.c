#include "job/module.h"

#include "base/error.h"

#include <dlfcn.h>
#include <link.h>

/* The first object is the program. */
static int has_interpreter(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_INTERP)
            return 1;
    return -1;
}

void *pc_module_open(const char *name)
{
    /* It would bring a second libc, whose threads do not work. */
    if (dl_iterate_phdr(has_interpreter, NULL) < 0)
        return pc_fail(NULL, "a program that was linked with -static cannot load %s.", name);
    void *module = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    return module ? module : pc_fail(NULL, "%s.", dlerror());
}
