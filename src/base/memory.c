#include "base/memory.h"

#include "base/error.h"

#include <string.h>

static void *or_die(void *memory, size_t count, size_t each)
{
    if (!memory)
        pc_die("out of memory: cannot allocate %zu times %zu bytes", count, each);
    return memory;
}

void *pc_alloc(size_t bytes)
{
    return pc_alloc_array(1, bytes);
}

void *pc_alloc_array(size_t count, size_t each)
{
    return or_die(count && each ? calloc(count, each) : calloc(1, 1), count, each);
}

void *pc_resize(void *memory, size_t count, size_t each)
{
    size_t bytes;
    bool overflows = __builtin_mul_overflow(count, each, &bytes);
    return or_die(overflows ? NULL : realloc(memory, bytes ? bytes : 1), count, each);
}

void *pc_clone(const void *memory, size_t bytes)
{
    void *copy = pc_resize(NULL, 1, bytes);
    return bytes ? memcpy(copy, memory, bytes) : copy;
}

char *pc_clone_string(const char *text)
{
    return pc_clone(text, strlen(text) + 1);
}
