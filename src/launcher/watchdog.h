/* Noticing that a job is deadlocked, and asking a running one what it is doing. */
#pragma once

#include "base/compiler.h"

/* Ends the run with a report if a job is deadlocked. Returns when to call it again. */
int64_t watchdog_tick(void);

/* Asks every rank, waits a moment for the answers, and returns the headline with the report after
 * it. The caller frees it. */
char *watchdog_inquire(const char *headline);
