#include "object/info.h"

#include "base/error.h"
#include "base/memory.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_KEY = PC_MAX_INFO_KEY - 1 };

struct pc_info_pair {
    struct pc_info_pair *same_hash;
    char *value;
    int index;
    char key[];
};

struct pc_info pc_info_env = {.object = PC_PREDEFINED_OBJECT(PC_KIND_INFO, PC_INFO_ENV)};

/* FNV-1a. */
static uint64_t hash_of(const char *key)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * 0x100000001b3U;
    return hash;
}

static struct pc_info_pair *find(const struct pc_info *info, const char *key)
{
    struct pc_info_pair *pair = info ? pc_map_get(&info->by_hash, hash_of(key)) : NULL;
    while (pair && strcmp(pair->key, key) != 0)
        pair = pair->same_hash;
    return pair;
}

static void free_pair(struct pc_info_pair *pair)
{
    free(pair->value);
    free(pair);
}

static void destroy(struct pc_object *object)
{
    struct pc_info *info = (struct pc_info *)object;
    for (int i = 0; i < info->count; i++)
        free_pair(info->pairs[i]);
    free(info->pairs);
    pc_map_clear(&info->by_hash);
    free(info);
}

struct pc_info *pc_info_new(void)
{
    struct pc_info *info = pc_alloc(sizeof *info);
    pc_object_init(&info->object, PC_KIND_INFO, destroy);
    return info;
}

struct pc_info *pc_info_copy(const struct pc_info *info)
{
    struct pc_info *copy = pc_info_new();
    for (int i = 0; i < pc_info_count(info); i++)
        pc_info_put(copy, info->pairs[i]->key, info->pairs[i]->value);
    return copy;
}

const char *pc_info_lookup(const struct pc_info *info, const char *key)
{
    const struct pc_info_pair *pair = find(info, key);
    return pair ? pair->value : NULL;
}

static struct pc_info_pair *append(struct pc_info *info, const char *key)
{
    if (info->count == info->capacity) {
        info->capacity = info->capacity ? 2 * info->capacity : 8;
        info->pairs = pc_resize(info->pairs, (size_t)info->capacity, sizeof *info->pairs);
    }
    size_t bytes = strlen(key) + 1;
    struct pc_info_pair *pair = pc_alloc(sizeof *pair + bytes);
    memcpy(pair->key, key, bytes);
    pair->same_hash = pc_map_get(&info->by_hash, hash_of(key));
    pc_map_put(&info->by_hash, hash_of(key), pair);
    pair->index = info->count++;
    return info->pairs[pair->index] = pair;
}

void pc_info_put(struct pc_info *info, const char *key, const char *value)
{
    struct pc_info_pair *pair = find(info, key);
    if (!pair)
        pair = append(info, key);
    char *old = pair->value;
    pair->value = pc_clone_string(value);
    free(old);
}

void pc_info_print(struct pc_info *info, const char *key, const char *format, ...)
{
    char value[PC_MAX_INFO_VAL];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    pc_info_put(info, key, value);
}

static void unhash(struct pc_info *info, const struct pc_info_pair *pair)
{
    uint64_t hash = hash_of(pair->key);
    struct pc_info_pair *first = pc_map_get(&info->by_hash, hash), **link = &first;
    while (*link && *link != pair)
        link = &(*link)->same_hash;
    *link = pair->same_hash;
    if (first)
        pc_map_put(&info->by_hash, hash, first);
    else
        pc_map_remove(&info->by_hash, hash);
}

/* Returns false if the key is absent. */
static bool remove_pair(struct pc_info *info, const char *key)
{
    struct pc_info_pair *pair = find(info, key);
    if (!pair)
        return false;
    struct pc_info_pair *last = info->pairs[--info->count];
    last->index = pair->index;
    info->pairs[last->index] = last;
    unhash(info, pair);
    free_pair(pair);
    return true;
}

int pc_info_count(const struct pc_info *info)
{
    return info ? info->count : 0;
}

void pc_give_string(const char *text, char *buffer, int *length)
{
    size_t needed = strlen(text) + 1;
    if (buffer && *length > 0) {
        size_t kept = (size_t)pc_min((int64_t)needed, *length) - 1;
        memcpy(buffer, text, kept);
        buffer[kept] = '\0';
    }
    *length = (int)needed;
}

static int check_key(const char *key)
{
    size_t length = strlen(key);
    if (length == 0 || length > LONGEST_KEY)
        return pc_fail(PC_ERR_INFO_KEY, "key \"%.64s\" has %zu characters, and must have 1 to %d.",
                       key, length, LONGEST_KEY);
    return 0;
}

int pc_info_create(struct pc_info **info)
{
    *info = pc_info_new();
    return 0;
}

int pc_info_dup(const struct pc_info *info, struct pc_info **copy)
{
    pc_anytime_lock();
    *copy = pc_info_copy(info);
    pc_anytime_unlock();
    return 0;
}

int pc_info_free(struct pc_info *info)
{
    if (info == &pc_info_env)
        return pc_fail(PC_ERR_INFO, "info is MPI_INFO_ENV, which cannot be freed.");
    return 0;
}

int pc_info_set(struct pc_info *info, const char *key, const char *value)
{
    int error = check_key(key);
    if (error)
        return error;
    if (strlen(value) > PC_MAX_INFO_VAL)
        return pc_fail(PC_ERR_INFO_VALUE, "value has %zu characters, and may have at most %d.",
                       strlen(value), PC_MAX_INFO_VAL);
    pc_anytime_lock();
    pc_info_put(info, key, value);
    pc_anytime_unlock();
    return 0;
}

int pc_info_delete(struct pc_info *info, const char *key)
{
    int error = check_key(key);
    if (error)
        return error;
    pc_anytime_lock();
    bool removed = remove_pair(info, key);
    pc_anytime_unlock();
    return removed ? 0 : pc_fail(PC_ERR_INFO_NOKEY, "key is \"%s\", which is not set.", key);
}

int pc_info_get_string(const struct pc_info *info, const char *key, int *length, char *value,
                       bool *found)
{
    int error = check_key(key);
    if (error)
        return error;
    pc_anytime_lock();
    const char *text = pc_info_lookup(info, key);
    if (text)
        pc_give_string(text, value, length);
    pc_anytime_unlock();
    *found = text;
    return 0;
}

int pc_info_get(const struct pc_info *info, const char *key, int most, char *value, bool *found)
{
    int length = most < INT_MAX ? most + 1 : most;
    return pc_info_get_string(info, key, &length, value, found);
}

int pc_info_get_valuelen(const struct pc_info *info, const char *key, int *length, bool *found)
{
    int needed = 0, error = pc_info_get_string(info, key, &needed, NULL, found);
    if (!error && *found)
        *length = needed - 1;
    return error;
}

int pc_info_get_nkeys(const struct pc_info *info, int *count)
{
    pc_anytime_lock();
    *count = info->count;
    pc_anytime_unlock();
    return 0;
}

int pc_info_get_nthkey(const struct pc_info *info, int index, char *key, int room)
{
    pc_anytime_lock();
    int count = info->count;
    bool exists = index >= 0 && index < count;
    if (exists)
        pc_give_string(info->pairs[index]->key, key, &room);
    pc_anytime_unlock();
    return exists ? 0 : pc_fail(PC_ERR_ARG, "n is %d, and info has %d keys.", index, count);
}
