/* Reaching a PMI manager that listens on a TCP port. */
#pragma once

/* `address` is HOST:PORT. Returns a socket, or -1 with pc_failure() set. */
int pc_pmi_connect(const char *address);
