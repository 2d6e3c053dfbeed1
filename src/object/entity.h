/* The parts that communicators, datatypes, windows, files and sessions share. */
#pragma once

#include "object/object.h"

/* Releases the error handler, the hints and the name. Attributes that are left, because a delete
 * callback failed, are dropped without their callbacks. */
void pc_entity_clear(struct pc_entity *entity);

/* A name loses its trailing blanks, and is cut to fit MPI_MAX_OBJECT_NAME. */
int pc_set_name(struct pc_entity *entity, const char *name);

/* NULL stands for the null handle of the kind. */
int pc_get_name(const struct pc_entity *entity, enum pc_kind kind, char *name, int *length);
