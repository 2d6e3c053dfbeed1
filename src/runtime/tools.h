/* The tools interface: its lifetime, and the categories that sort its variables.
 *
 * It starts and stops apart from the rest of the library. Its functions return the MPI_T_ERR_
 * classes, and reach no error handler. Variables and categories never change.
 */
#pragma once

#include "base/handle.h"
#include "parcell/constants.h"

enum pc_category {
    PC_CATEGORY_GENERAL,
    PC_CATEGORY_MESSAGES,
    PC_CATEGORY_COLLECTIVES,
    PC_CATEGORY_FILES,
    PC_CATEGORIES
};

/* Where the user wants a string. Either pointer may be NULL. */
struct pc_wanted_text {
    char *buffer;
    int *length;
};

void pc_give_text(const char *text, struct pc_wanted_text wanted);

/* Frees every item of a table, and ends their handles. */
void pc_free_tool_handles(struct pc_handles *table);

int pc_t_init_thread(int required, int *provided);
int pc_t_finalize(void);

/* Fails unless the interface has been started. */
int pc_t_check_started(void);

int pc_t_category_get_num(int *count);
int pc_t_category_changed(int *stamp);
int pc_t_category_get_index(const char *name, int *index);
int pc_t_category_get_info(int index, struct pc_wanted_text name, struct pc_wanted_text summary,
                           int *cvars, int *pvars, int *categories);

/* These fill at most `room` places. */
int pc_t_category_get_cvars(int index, int room, int *indices);
int pc_t_category_get_pvars(int index, int room, int *indices);
int pc_t_category_get_categories(int index, int room, int *indices);
int pc_t_category_get_events(int index, int room, int *indices);
int pc_t_category_get_num_events(int index, int *count);
