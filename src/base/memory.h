/* Heap memory for the library's own bookkeeping. Release it with free.
 *
 * These end the process with a message when memory runs out. Where the user chose the size,
 * call malloc and return an error instead.
 */
#pragma once

#include <stdlib.h>

#define PC_NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/* Zeroed. */
PC_NEVER_NULL void *pc_alloc(size_t bytes);
PC_NEVER_NULL void *pc_alloc_array(size_t count, size_t each);

/* Like realloc: new bytes are not zeroed. */
PC_NEVER_NULL void *pc_resize(void *memory, size_t count, size_t each);

PC_NEVER_NULL void *pc_clone(const void *memory, size_t bytes);
PC_NEVER_NULL char *pc_clone_string(const char *text);
