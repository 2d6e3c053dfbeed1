/* What a Fortran binding, built apart from the library, tells it of its compiler.
 *
 * Each fact can be set once. The Fortran datatypes have fixed sizes here, so a compiler that
 * disagrees is refused. All this takes the anytime lock.
 */
#pragma once

#include "object/info.h"

int pc_abi_set_fortran_info(const struct pc_info *info);

/* Gives NULL until it is set. */
int pc_abi_get_fortran_info(struct pc_info **info);

int pc_abi_set_fortran_booleans(int size, const void *truth, const void *falsehood);
int pc_abi_get_fortran_booleans(int size, void *truth, void *falsehood, bool *is_set);
