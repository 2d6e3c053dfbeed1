/* A handle fits 32 bits, so it is its own integer. */
#pragma once

#include <stdint.h>

#define TO_INT(handle) (int)(intptr_t)(handle)
#define FROM_INT(integer) (uintptr_t)(unsigned)(integer)
