/* Attribute keys and values, between the ABI and the core.
 *
 * The predefined attributes live here, because their values are the ABI's constants.
 */
#pragma once

#include "abi/entry.h"
#include "object/attribute.h"

/* The user's two functions, whose types depend on the kind of object. */
struct key_functions {
    enum pc_kind kind;
    void (*copy)(void), (*erase)(void);
    void *extra_state;
};

int abi_create_keyval(const struct key_functions *functions, int *keyval);
int abi_free_keyval(enum pc_kind kind, int *keyval);

int abi_set_attr(struct pc_entity *entity, int keyval, void *value);
int abi_get_attr(struct pc_entity *entity, int keyval, void **value, bool *found);
int abi_delete_attr(struct pc_entity *entity, int keyval);
