/* A process manager: another project's launcher, which has started this process as a rank.
 *
 * All that is asked of it is a store of short texts. What a rank puts there, the others can get
 * once all have passed a fence. One thread at a time may use it; only `abort` may come at any
 * moment. What returns false has set pc_failure().
 */
#pragma once

#include "base/compiler.h"

#include <sys/types.h>

enum {
    PC_MANAGER_TEXT = 640,       /* the longest text: with its key, it fits Slurm's line of 1024 */
    PC_MANAGER_SECONDS = 60,     /* for any answer that needs no other rank */
    PC_MANAGER_LAST_SECONDS = 1, /* for one to a process that is ending */
};

struct pc_manager_facts {
    int rank, size;
    int appnum, universe; /* negative if the manager does not say */
    pid_t daemon;         /* its process that the host's ranks descend from, as far as is known */
    int channel;          /* the descriptor by whose closing it learns of a death, or -1 */
};

struct pc_manager {
    bool (*open)(struct pc_manager_facts *facts);

    /* Keys and texts hold only letters, digits and dashes. A rank puts each key once. */
    bool (*put)(const char *key, const char *text);
    bool (*fence)(void);
    bool (*get)(int rank, const char *key, char text[PC_MANAGER_TEXT + 1]);

    /* Says whether it would now be right for this process to exit. */
    bool (*set_finished)(bool finished);

    /* Asks it to end the job, and returns within PC_MANAGER_LAST_SECONDS whatever it does. */
    void (*abort)(int status);
};

PC_GLOBAL const struct pc_manager pc_pmi, pc_pmix;

/* The one that started this process, or NULL. */
PC_GLOBAL const struct pc_manager *pc_manager;

/* Any number of bytes, as texts under numbered keys. The getter must know how many. */
bool pc_manager_put(const char *name, const void *bytes, size_t size);
bool pc_manager_get(int rank, const char *name, void *bytes, size_t size);
