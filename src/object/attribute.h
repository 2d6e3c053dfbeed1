/* Attributes, and the keys that they are stored under. Callbacks run with the lane unlocked.
 *
 * An attribute holds its key, so a key that the user frees early keeps its handle and callbacks
 * until its last attribute is gone. An attribute stays visible during its own delete callback,
 * and stays for good if that fails.
 */
#pragma once

#include "object/object.h"

/* C sets pointers, and Fortran sets integers of two widths. C reads an integer by its address. */
struct pc_attribute_value {
    enum { PC_VALUE_POINTER, PC_VALUE_INT, PC_VALUE_AINT } form;
    union {
        void *pointer;
        int integer;
        intptr_t aint;
    };
};

struct pc_keyval;

/* With no `copy`, attributes are not copied. Both return 0 or the user's error code. */
struct pc_keyval_callbacks {
    int (*copy)(const struct pc_keyval *key, const struct pc_entity *from,
                struct pc_attribute_value *value, struct pc_attribute_value *copy, bool *keep);
    int (*erase)(const struct pc_keyval *key, const struct pc_entity *owner,
                 struct pc_attribute_value *value);
    struct pc_closure closure;
};

struct pc_keyval {
    struct pc_object object;
    enum pc_kind owner; /* the kind of object that it is for */
    struct pc_keyval_callbacks callbacks;
};

struct pc_keyval *pc_keyval_new(enum pc_kind owner, const struct pc_keyval_callbacks *callbacks);

/* Also finds a key that the user has freed, while attributes hold it. */
struct pc_keyval *pc_keyval_find(uint32_t handle);

int pc_attribute_set(struct pc_entity *entity, struct pc_keyval *key,
                     struct pc_attribute_value value);

/* NULL if it is not set. The value stays at this address until it is deleted or replaced. */
struct pc_attribute_value *pc_attribute_get(const struct pc_entity *entity,
                                            const struct pc_keyval *key);

/* It is no error if the attribute is not set. */
int pc_attribute_delete(struct pc_entity *entity, struct pc_keyval *key);

/* Runs the copy callbacks. On failure, `to` keeps what was copied so far. */
int pc_attributes_copy(struct pc_entity *from, struct pc_entity *to);

/* Runs the delete callbacks, newest first, while the entity's handle still works. It stops at the
 * first that fails. */
int pc_attributes_delete_all(struct pc_entity *entity);

/* Drops them all without their callbacks. */
void pc_attributes_discard(struct pc_entity *entity);
