/* A concentrator serves the transfers that arrive at one rank for one file.
 *
 * Transfers start in the order of their arrival, and two that overlap run one after the other,
 * unless both read. Worker threads serve them while the rank computes; the rank serves those that
 * it sends to itself, which saves waking a thread. Nothing here needs the lane.
 */
#pragma once

#include "base/list.h"
#include "file/commons.h"

enum { PC_MOST_WORKERS = 4 };

struct pc_concentrator {
    const struct pc_commons *commons;
    const struct pc_storage *storage;

    /* The kernel reports a failure to only one flush. So they take turns, and keep it for all. */
    pthread_mutex_t flushing;
    struct pc_outcome lost;

    pthread_mutex_t lock; /* over the rest */
    struct pc_list tasks; /* waiting or running, oldest first */
    int running;
    pthread_t workers[PC_MOST_WORKERS];
    int worker_count, most_workers;
    bool stopping;
};

struct pc_task {
    struct pc_list node;
    struct pc_transfer *transfer;
    void (*run)(struct pc_concentrator *concentrator, struct pc_task *task); /* NULL at a desk */
    bool running;
};

void pc_concentrator_init(struct pc_concentrator *concentrator, const struct pc_commons *commons,
                          const struct pc_storage *storage);

/* Needed before other ranks send anything. One worker starts now, and the others when transfers
 * queue up. Returns an MPI error class. */
int pc_concentrator_start_workers(struct pc_concentrator *concentrator, int most);

/* Once nothing is queued, and nothing more will be. */
void pc_concentrator_stop(struct pc_concentrator *concentrator);

/* Sends a transfer from this rank's desk to the neighbor that it names. */
void pc_concentrator_submit(struct pc_concentrator *own, struct pc_transfer *transfer);

/* Queues a task that lies at no desk, and frees it afterwards. Returns false if there is no worker
 * to run it. */
bool pc_concentrator_add(struct pc_concentrator *concentrator, struct pc_task *task);

/* Flushes this rank's part of the storage. */
struct pc_outcome pc_concentrator_flush(struct pc_concentrator *concentrator);
