/* Turns the ledgers' records into the events of a Chrome trace.
 *
 * Messages carry no number. The k-th send and the k-th receive with the same sender, receiver,
 * context and tag are one message, so a send is remembered only until its receive is read.
 */
#pragma once

#include "launcher/profile.h"

/* Time starts here. Returns false with pc_failure() set. */
bool trace_start(const char *path);

void trace_name_tracks(const struct book *book);

/* Empties the rings of all books. Returns the most records that one of them held. */
uint64_t trace_read(const struct pc_list *books);

/* Writes the calls that the job's ranks never returned from, as lasting until `end`. */
void trace_unfinished_calls(const struct book *book, int64_t end);
