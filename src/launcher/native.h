/* Recognises a program that will load Parcell's standard library with no help. */
#pragma once

#include "job/order.h"

/* Whether the command is one, or is a wrapper such as gdb with one among its arguments.
 * `libraries` is the folder of the Parcell that it must load. */
bool runs_native_program(const struct pc_program *program, const char *libraries);
