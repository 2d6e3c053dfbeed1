/* The file of --trace: one JSON object, with an event to a line.
 *
 * A regular file is whole after every flush: the closing brackets are written each time, and
 * overwritten the next. After a failure to write, it is cut back to that, and later events are
 * dropped.
 */
#pragma once

#include "base/compiler.h"

/* Room for a name of a ledger, however much of it has to be escaped. */
enum { JSON_NAME = 6 * 64 + 1 };

/* These two return false with pc_failure() set. Closing reports any failure since the opening. */
bool trace_file_open(const char *name);
bool trace_file_close(void);

/* The text is what goes between the event's braces. */
PC_PRINTF(1, 2) void trace_file_event(const char *format, ...);

void trace_file_flush(void);

/* Gives the inside of a JSON string for any bytes, up to a NUL or the 64th. Whatever is not UTF-8
 * becomes U+FFFD. Returns `to`. */
const char *json_escape(char to[JSON_NAME], const char *from);
