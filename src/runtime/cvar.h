/* Control variables: the settings, as the tools interface shows them.
 *
 * A variable's index is its setting's id. A setting with choices has an enumeration, whose handle
 * is the id plus one. A datatype is given as its predefined handle.
 */
#pragma once

#include "runtime/tools.h"

enum pc_category pc_cvar_category(int index);

/* Frees the handles that are left. */
void pc_cvars_stop(void);

int pc_t_cvar_get_num(int *count);
int pc_t_cvar_get_index(const char *name, int *index);
int pc_t_cvar_get_info(int index, struct pc_wanted_text name, int *verbosity, uint32_t *type,
                       uint32_t *enumeration, struct pc_wanted_text summary, int *binding,
                       int *scope);

int pc_t_cvar_handle_alloc(int index, uint32_t *handle, int *count);
int pc_t_cvar_handle_free(uint32_t handle);
int pc_t_cvar_read(uint32_t handle, void *value);
int pc_t_cvar_write(uint32_t handle, const void *value);

int pc_t_enum_get_info(uint32_t enumeration, int *count, struct pc_wanted_text name);
int pc_t_enum_get_item(uint32_t enumeration, int index, int *value, struct pc_wanted_text name);
