/* Asides: short messages to remote processes that need no lane at either end, for the library's own
 * threads. They arrive in order among themselves. Their sender limits how many are on the way.
 */
#pragma once

#include "base/compiler.h"

/* The longest; at least PC_PACKET_MOST. */
size_t pc_aside_most(void);

/* From any thread, and from the handler. It copies `head` and then `body`, and never waits for the
 * receiver. */
void pc_aside_send(int process, const void *head, size_t head_length, const void *body,
                   size_t body_length);

/* Runs in whichever thread serves the network, one call at a time, and must not wait. The bytes are
 * aligned to 8 and valid until it returns. It returns NULL, or what is malformed about them. */
typedef const char *pc_aside_handler(int process, const void *bytes, size_t length);

/* Before any can arrive. */
void pc_aside_on(pc_aside_handler *handler);
