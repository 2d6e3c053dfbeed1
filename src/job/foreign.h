/* Recognising other launchers, whose ranks would otherwise each run as a lone rank 0. */
#pragma once

#include "base/compiler.h"

/* False, with pc_failure() set, if another launcher started this process as one of several. */
bool pc_no_foreign_launcher(void);

/* Whether "NAME=value" ties a process to another launcher. mpiexec keeps those from its ranks. */
bool pc_is_foreign_variable(const char *assignment);
