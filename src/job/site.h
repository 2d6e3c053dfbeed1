/* Turning a return address into something that another process can look up. */
#pragma once

#include "job/statement.h"

/* The place of the call that returns to `caller`. */
void pc_site_of(struct pc_site *site, void *caller);

/* If `caller`, which is on this thread's stack, lies in a language binding such as libmpifort,
 * returns the address at which the user's own code called that. Otherwise returns `caller`. */
void *pc_caller_past_bindings(void *caller);
