/* The target's side of the packets. Every order is checked before any of it is done. */
#pragma once

#include "window/window.h"

/* From here on the window's packets find it. Those that come after the stop are dropped. */
void pc_service_start(struct pc_win *win);
void pc_service_stop(struct pc_win *win);

/* Grants this rank's lock to the origins whose turn has come. Returns true if there were any. */
bool pc_service_grant(struct pc_win *win);
