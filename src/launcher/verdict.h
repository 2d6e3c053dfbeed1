/* How the whole run ends. The first failure gives the exit status. Reports wait for the end, so
 * that they follow the ranks' last words.
 */
#pragma once

#include "base/compiler.h"

/* A failure that the other ranks can outlive. The text may be NULL. */
void verdict_note(int status, const char *text);

/* A failure that ends the run, after a moment in which the other ranks may have their say.
 * Returns false if the run was already ending, and this is therefore only a consequence. */
bool verdict_end(int status, const char *text);

/* Replaces what verdict_end was told with something more exact. */
void verdict_amend(int status, const char *text);

/* A signal asks the ranks to end, which they must within this time. */
void verdict_interrupt(int signal, int64_t nanoseconds);

/* The signal that did so, or 0. */
int verdict_signal(void);

/* When whatever still runs is killed, or NEVER. */
int64_t verdict_deadline(void);

/* Queues the reports and returns the exit status. */
int verdict_deliver(void);
