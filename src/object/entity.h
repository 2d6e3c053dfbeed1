/* The parts that communicators, datatypes, windows, files and sessions share. */
#pragma once

#include "object/object.h"

/* Releases the error handler, the hints and the name. The attributes are gone already. */
void pc_entity_clear(struct pc_entity *entity);
