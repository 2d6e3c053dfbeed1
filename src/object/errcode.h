/* Error classes, codes and their texts: the standard's, and those that the user adds.
 *
 * The library's own codes are plain classes. The user's are numbered above MPI_ERR_LASTCODE of
 * either ABI, so they need no conversion. All this takes the anytime lock.
 */
#pragma once

#include "object/object.h"

bool pc_error_is_known(int code);

/* "MPI_ERR_RANK", or NULL unless the code is one of the standard's classes. */
const char *pc_error_name(int code);

/* The text that belongs to the code itself, or "". Needs PC_MAX_ERROR_STRING bytes. */
void pc_error_text(int code, char *text);

/* The highest class that the user has now, or 0. */
int pc_error_last_used(void);

int pc_error_class(int code, int *class);
int pc_add_error_class(int *class);
int pc_add_error_code(int class, int *code);
int pc_add_error_string(int code, const char *text);
int pc_remove_error_class(int class);
int pc_remove_error_code(int code);
int pc_remove_error_string(int code);
