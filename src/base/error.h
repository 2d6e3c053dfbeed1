/* Describing failures.
 *
 * A function that can fail returns 0 or an error number. Whoever first understands the failure
 * describes it with pc_fail, and its callers only pass the number on. The description is kept
 * per thread, until that thread's next failure.
 */
#pragma once

#include "base/compiler.h"

enum { PC_ERROR_TEXT = 400 }; /* longer descriptions are cut */

PC_COLD PC_PRINTF(1, 2) void pc_describe_failure(const char *format, ...);

/* Records the description and gives `error`. The arguments may include pc_failure(). */
#define pc_fail(error, ...) (pc_describe_failure(__VA_ARGS__), (error))

/* This thread's latest description. */
const char *pc_failure(void);

/* Prints one line, "parcell: rank 3: ...", to standard error in one write. */
PC_COLD PC_PRINTF(1, 2) void pc_report(const char *format, ...);

/* For a failure that no caller could act on: reports it and calls pc_exit(1). */
PC_COLD PC_PRINTF(1, 2) _Noreturn void pc_die(const char *format, ...);

/* Flushes the standard streams and ends the process, without running its exit handlers. */
_Noreturn void pc_exit(int status);

/* Names this process in reports, and sets what pc_exit does just before the end. */
void pc_error_identify(int rank, void (*before_exit)(int status));

/* "rank 3: ", or "" while the rank is unknown. */
const char *pc_error_speaker(void);
