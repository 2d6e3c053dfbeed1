/* Info objects: string pairs, kept in the order in which they were first set, except that
 * the last takes the place of one that is removed.
 *
 * Wherever an info object is only read, NULL stands for MPI_INFO_NULL and is empty.
 */
#pragma once

#include "base/map.h"
#include "object/object.h"

struct pc_info {
    struct pc_object object;
    int count, capacity;
    struct pc_info_pair **pairs;
    struct pc_map by_hash;
};

/* The runtime fills it when a user first looks. */
PC_GLOBAL struct pc_info pc_info_env;

struct pc_info *pc_info_new(void);
struct pc_info *pc_info_copy(const struct pc_info *info);

/* NULL if the key is absent. */
const char *pc_info_lookup(const struct pc_info *info, const char *key);

/* Adds or replaces a pair. */
void pc_info_put(struct pc_info *info, const char *key, const char *value);
PC_PRINTF(3, 4) void pc_info_print(struct pc_info *info, const char *key, const char *format, ...);

int pc_info_count(const struct pc_info *info);

/* The standard's rule for a string of unknown length: the buffer gets as much as its `*length`
 * bytes hold, and `*length` becomes the size that all of it needs. */
void pc_give_string(const char *text, char *buffer, int *length);

/* The user's calls, which take the anytime lock. */
int pc_info_create(struct pc_info **info);
int pc_info_dup(const struct pc_info *info, struct pc_info **copy);
int pc_info_free(struct pc_info *info);
int pc_info_set(struct pc_info *info, const char *key, const char *value);
int pc_info_delete(struct pc_info *info, const char *key);
int pc_info_get_string(const struct pc_info *info, const char *key, int *length, char *value,
                       bool *found);
int pc_info_get(const struct pc_info *info, const char *key, int most, char *value, bool *found);
int pc_info_get_valuelen(const struct pc_info *info, const char *key, int *length, bool *found);
int pc_info_get_nkeys(const struct pc_info *info, int *count);
int pc_info_get_nthkey(const struct pc_info *info, int index, char *key, int room);
