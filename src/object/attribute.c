#include "object/attribute.h"

#include "base/error.h"
#include "base/lane.h"
#include "base/list.h"
#include "base/map.h"
#include "base/memory.h"
#include "object/errcode.h"

struct attribute {
    struct pc_list node;
    struct pc_keyval *key;
    struct pc_attribute_value value;
    bool dying; /* its delete callback is running, and whoever called that frees it */
};

struct pc_attributes {
    struct pc_list by_age; /* oldest first; never empty */
    struct pc_map by_key;
};

static void destroy_keyval(struct pc_object *object)
{
    struct pc_keyval *key = (struct pc_keyval *)object;
    pc_closure_drop(&key->callbacks.closure);
    free(key);
}

struct pc_keyval *pc_keyval_new(enum pc_kind owner, const struct pc_keyval_callbacks *callbacks)
{
    struct pc_keyval *key = pc_alloc(sizeof *key);
    pc_object_init(&key->object, PC_KIND_KEYVAL, destroy_keyval);
    key->owner = owner;
    key->callbacks = *callbacks;
    return key;
}

struct pc_keyval *pc_keyval_find(uint32_t handle)
{
    return pc_handle_find(&pc_handle_tables[PC_KIND_KEYVAL], handle);
}

static struct attribute *find(const struct pc_entity *entity, const struct pc_keyval *key)
{
    return entity->attributes ? pc_map_get(&entity->attributes->by_key, key->object.handle) : NULL;
}

static struct attribute *newest(const struct pc_entity *entity)
{
    return PC_CONTAINER(entity->attributes->by_age.previous, struct attribute, node);
}

static void add(struct pc_entity *entity, struct pc_keyval *key, struct pc_attribute_value value)
{
    if (!entity->attributes) {
        entity->attributes = pc_alloc(sizeof *entity->attributes);
        pc_list_init(&entity->attributes->by_age);
    }
    struct attribute *attribute = pc_alloc(sizeof *attribute);
    attribute->key = pc_hold(key);
    attribute->value = value;
    pc_list_append(&entity->attributes->by_age, &attribute->node);
    pc_map_put(&entity->attributes->by_key, key->object.handle, attribute);
}

static void free_attribute(struct attribute *attribute)
{
    pc_release(attribute->key);
    free(attribute);
}

static void discard(struct pc_entity *entity, struct attribute *attribute)
{
    struct pc_attributes *all = entity->attributes;
    pc_list_remove(&attribute->node);
    pc_map_remove(&all->by_key, attribute->key->object.handle);
    if (all->by_key.count == 0) {
        pc_map_clear(&all->by_key);
        free(all);
        entity->attributes = NULL;
    }
    if (!attribute->dying)
        free_attribute(attribute);
}

static int callback_failed(const char *which, const struct pc_keyval *key, int code)
{
    return pc_fail(pc_error_is_known(code) ? code : PC_ERR_OTHER,
                   "the %s callback of attribute key 0x%x returned %d.", which, key->object.handle,
                   code);
}

static int erase(struct pc_entity *entity, struct attribute *attribute)
{
    struct pc_keyval *key = attribute->key;
    if (attribute->dying || !key->callbacks.erase) {
        discard(entity, attribute);
        return 0;
    }
    attribute->dying = true;
    struct pc_user_call call = pc_unlock_for_callback();
    int code = key->callbacks.erase(key, entity, &attribute->value);
    pc_lock_after_callback(call);
    attribute->dying = false;
    int error = code ? callback_failed("delete", key, code) : 0;
    if (find(entity, key) != attribute)
        free_attribute(attribute);
    else if (!error)
        discard(entity, attribute);
    return error;
}

int pc_attribute_set(struct pc_entity *entity, struct pc_keyval *key,
                     struct pc_attribute_value value)
{
    int error = 0;
    pc_hold(entity);
    pc_hold(key);
    /* Another thread may set it again while the callback runs. */
    while (!error && find(entity, key))
        error = pc_attribute_delete(entity, key);
    if (!error)
        add(entity, key, value);
    pc_release(key);
    pc_release(entity);
    return error;
}

struct pc_attribute_value *pc_attribute_get(const struct pc_entity *entity,
                                            const struct pc_keyval *key)
{
    struct attribute *attribute = find(entity, key);
    return attribute ? &attribute->value : NULL;
}

int pc_attribute_delete(struct pc_entity *entity, struct pc_keyval *key)
{
    struct attribute *attribute = find(entity, key);
    if (!attribute)
        return 0;
    pc_hold(entity); /* the callback may free it */
    int error = erase(entity, attribute);
    pc_release(entity);
    return error;
}

static int copy_one(struct pc_entity *from, struct pc_entity *to, struct pc_keyval *key)
{
    struct attribute *attribute = find(from, key);
    if (!attribute || !key->callbacks.copy)
        return 0;
    struct pc_attribute_value copy = {0};
    bool keep = false;
    struct pc_user_call call = pc_unlock_for_callback();
    int code = key->callbacks.copy(key, from, &attribute->value, &copy, &keep);
    pc_lock_after_callback(call);
    if (code)
        return callback_failed("copy", key, code);
    return keep ? pc_attribute_set(to, key, copy) : 0;
}

int pc_attributes_copy(struct pc_entity *from, struct pc_entity *to)
{
    if (!from->attributes)
        return 0;
    /* The keys are listed first, because a callback may change the attributes. */
    size_t count = from->attributes->by_key.count;
    struct pc_keyval **keys = pc_alloc_array(count, sizeof *keys);
    struct pc_list *node = from->attributes->by_age.next;
    for (size_t i = 0; i < count; i++, node = node->next)
        keys[i] = pc_hold(PC_CONTAINER(node, struct attribute, node)->key);
    int error = 0;
    for (size_t i = 0; i < count; i++) {
        if (!error)
            error = copy_one(from, to, keys[i]);
        pc_release(keys[i]);
    }
    free(keys);
    return error;
}

int pc_attributes_delete_all(struct pc_entity *entity)
{
    int error = 0;
    while (!error && entity->attributes)
        error = erase(entity, newest(entity));
    return error;
}

void pc_attributes_discard(struct pc_entity *entity)
{
    while (entity->attributes)
        discard(entity, newest(entity));
}
