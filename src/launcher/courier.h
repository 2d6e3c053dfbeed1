/* Carrying a plan through another launcher, to the processes that it starts on other hosts.
 *
 * The plan travels in variables, as hexadecimal digits: those mean nothing to a shell, and unlike
 * arguments, they are hidden from other users.
 */
#pragma once

#include "launcher/plan.h"

/* A number follows. */
#define COURIER_VARIABLE "PARCELL_JOB_PLAN_"

/* Puts the plan in this process's environment, spoiling its programs' own. What they only inherit
 * is left out if the launcher passes that on, so that it may give each rank its own GPU, say. */
void courier_pack(struct plan *plan, bool launcher_passes_variables);

/* Finds the plan, and becomes this process's rank of it. Returns an exit status if it cannot. */
int courier_become_rank(void);
