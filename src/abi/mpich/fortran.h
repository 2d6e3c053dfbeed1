/* Fortran's statuses, which are laid out as C's. */
#pragma once

#include "abi/entry.h"

int abi_status_copy(const void *from, void *to);
