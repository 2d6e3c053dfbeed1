/* One reliable-datagram endpoint of libfabric. Only fabric.c knows its types and its providers.
 *
 * No order between operations is assumed. Not thread-safe: the caller holds the network's lock.
 */
#pragma once

#include "base/list.h"
#include "job/directory.h"

enum pc_operation_kind { PC_SEND_FRAME, PC_RECEIVE_FRAME, PC_SEND_BULK, PC_RECEIVE_BULK };

struct pc_operation {
    void *providers_own[8];
    struct pc_list node;
    enum pc_operation_kind kind;
    struct pc_wire *wire; /* NULL for a frame that has yet to come */
    void *bytes;
    size_t length;
    bool is_tagged;
    uint64_t tag;
    void *registration;
};

static inline bool pc_operation_is_bulk(const struct pc_operation *operation)
{
    return operation->kind == PC_SEND_BULK || operation->kind == PC_RECEIVE_BULK;
}

struct pc_fabric_limits {
    size_t message;  /* bytes */
    size_t receives; /* that may be posted at once */
    uint64_t tag_mask;
    int descriptor; /* to wait on, or -1 */
};

PC_GLOBAL struct pc_fabric_limits pc_fabric_limits;

/* These return false with pc_failure() set. */
bool pc_fabric_open(struct pc_card *own);
bool pc_fabric_add_peer(const struct pc_card *card, uint64_t *address);

/* Lets the provider use that many of the operation's bytes, if it asks to be told. */
bool pc_fabric_register(struct pc_operation *operation, size_t bytes);
void pc_fabric_deregister(struct pc_operation *operation);

void pc_fabric_close(void);

enum pc_posting {
    PC_POSTED,      /* a completion will follow */
    PC_POSTED_DONE, /* the provider has taken a copy, and none will */
    PC_POST_LATER,  /* after reading completions */
    PC_POST_FAILED, /* with pc_failure() set */
};

/* A receive ignores the address. */
enum pc_posting pc_fabric_post(struct pc_operation *operation, uint64_t address);

struct pc_completion {
    struct pc_operation *operation;
    size_t length;     /* of a receive */
    const char *error; /* or NULL */
};

enum { PC_COMPLETIONS_MOST = 32 };

/* Lets the provider work, and returns how many operations have ended. */
int pc_fabric_reap(struct pc_completion completions[PC_COMPLETIONS_MOST]);

/* Whether the descriptor will be readable as soon as there is work. */
bool pc_fabric_may_wait(void);
