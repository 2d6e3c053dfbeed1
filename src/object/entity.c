#include "object/entity.h"

#include "base/memory.h"
#include "object/attribute.h"

#include <stdio.h>
#include <string.h>

void pc_entity_clear(struct pc_entity *entity)
{
    pc_attributes_discard(entity);
    pc_release(entity->errhandler);
    pc_release(entity->hints);
    free(entity->name);
    entity->errhandler = NULL;
    entity->hints = NULL;
    entity->name = NULL;
}

int pc_set_name(struct pc_entity *entity, const char *name)
{
    size_t length = strnlen(name, PC_MAX_OBJECT_NAME - 1);
    while (length && name[length - 1] == ' ')
        length--;
    free(entity->name);
    entity->name = memcpy(pc_alloc(length + 1), name, length);
    return 0;
}

int pc_get_name(const struct pc_entity *entity, enum pc_kind kind, char *name, int *length)
{
    const char *text = entity ? entity->name : pc_kind_null_name(kind);
    *length = sprintf(name, "%.*s", PC_MAX_OBJECT_NAME - 1, text ? text : "");
    return 0;
}
