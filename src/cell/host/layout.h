/* The sizes of a world, and the memory that one process needs for it. */
#pragma once

#include "cell/world.h"

struct pc_moc_layout {
    struct pc_moc_world world;
    const struct pc_moc_backend *backend;
    void *cells_memory, *hosts_memory;
    char *host_annex;
};

/* `cells` has each host's number of them. The backend and the world's `hosts` and `host` are set
 * already. Returns false, with `trouble` set, if memory is short; release it even then. */
bool pc_moc_layout_make(struct pc_moc_layout *layout, const int *cells, char *trouble);
void pc_moc_layout_release(struct pc_moc_layout *layout);
