/* Attributes, and the keys that they are stored under. Callbacks run with the lane unlocked. */
#pragma once

#include "object/object.h"

/* Runs the copy callbacks. On failure, `to` keeps what was copied so far. */
int pc_attributes_copy(struct pc_entity *from, struct pc_entity *to);

/* Runs the delete callbacks, newest first, while the entity's handle still works. */
int pc_attributes_delete_all(struct pc_entity *entity);
