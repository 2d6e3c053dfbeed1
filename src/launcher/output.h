/* Carrying the ranks' output to mpiexec's own, in whole lines.
 *
 * Bytes leave as soon as they come, so a prompt appears. A stream that stops in mid-line holds
 * its sink, and the others' bytes wait until the line ends or their patience does. No byte is
 * added unless lines are labelled. The supervisor never blocks on a slow reader; the ranks do.
 */
#pragma once

#include "base/compiler.h"

void output_start(void);

/* Whether standard output and error are one file, so that one pipe can keep a rank's order. */
bool output_is_merged(void);

/* Returns the writing end of a pipe that leads to `target` (1 or 2), or -1 if no descriptor can
 * be spared. Each line gets the label, which may be empty. */
int output_open(int target, const char *label);

/* Lets out what has waited long enough. Returns when to call again, or NEVER. */
int64_t output_tick(void);

/* Takes what is still in the pipes, and closes them. */
void output_close_streams(void);

/* Queues a line of mpiexec's own for standard error. */
void output_report(const char *text);

bool output_is_pending(void);

/* Whether a reader has gone away; and the errno of any other failure to write, or 0. */
bool output_reader_left(void);
int output_error(void);
