/* Undoes a side effect of auditing. The loader then fixes the size of a thread's static storage
 * before it has seen the program's libraries, so one that needs much, such as jemalloc or a
 * sanitizer's, would fail to load. Such a program is started again, with the room that it needs,
 * before any of its code has run.
 */
#pragma once

#include <link.h>

void storage_start(char **arguments, char **environment);

/* Counts a library's storage. It does not return if the program starts again. */
void storage_make_room(const struct link_map *map);

/* The program is about to run. Libraries that it loads itself fare as they would without us. */
void storage_settle(void);
