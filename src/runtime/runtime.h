/* Starting and stopping. The runtime counts its sessions, of which MPI_Init is one. */
#pragma once

#include "base/compiler.h"

/* True while the world model or any session is live. */
PC_GLOBAL bool pc_running;

/* Says why a call cannot be made now, and returns the error class. */
PC_COLD int pc_not_running(void);
