/* Performance variables: views of the counters that the library keeps anyway.
 *
 * Each is an unsigned long long. A level is read as it is. A total's handle counts only while it
 * is started, by noting the counter then, so that handles cost the counted code nothing.
 */
#pragma once

#include "runtime/tools.h"

/* The handle that stands for all of a session's. */
enum { PC_ALL_PVAR_HANDLES = 1 };

int pc_pvar_count(void);
enum pc_category pc_pvar_category(int index);

/* Frees the sessions and handles that are left. */
void pc_pvars_stop(void);

int pc_t_pvar_get_num(int *count);
int pc_t_pvar_get_index(const char *name, int class, int *index);
int pc_t_pvar_get_info(int index, struct pc_wanted_text name, int *verbosity, int *class,
                       uint32_t *type, uint32_t *enumeration, struct pc_wanted_text summary,
                       int *binding, int *read_only, int *continuous, int *atomic);

int pc_t_pvar_session_create(uint32_t *session);
int pc_t_pvar_session_free(uint32_t session);
int pc_t_pvar_handle_alloc(uint32_t session, int index, uint32_t *handle, int *count);
int pc_t_pvar_handle_free(uint32_t session, uint32_t handle);

int pc_t_pvar_start(uint32_t session, uint32_t handle);
int pc_t_pvar_stop(uint32_t session, uint32_t handle);
int pc_t_pvar_reset(uint32_t session, uint32_t handle);
int pc_t_pvar_read(uint32_t session, uint32_t handle, void *value);
int pc_t_pvar_write(uint32_t session, uint32_t handle, const void *value);
int pc_t_pvar_readreset(uint32_t session, uint32_t handle, void *value);
