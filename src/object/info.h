/* Info objects: string pairs, kept in the order in which they were first set.
 *
 * Wherever an info object is only read, NULL stands for MPI_INFO_NULL and is empty.
 */
#pragma once

#include "object/object.h"

struct pc_info;

struct pc_info *pc_info_new(void);
struct pc_info *pc_info_copy(const struct pc_info *info);

/* NULL if the key is absent. */
const char *pc_info_lookup(const struct pc_info *info, const char *key);

/* Adds or replaces a pair. */
void pc_info_put(struct pc_info *info, const char *key, const char *value);
