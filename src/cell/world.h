/* The memory that a host and its cells share, and what a back end does for the host.
 *
 * Within a process, the host has place 0 and its cells have the places from 1 on. Host and cells
 * are two sides. Every place has an inbox for each side, so that a word which is changed by
 * compare-and-swap is only ever touched from one side: across PCIe, only loads and stores are
 * atomic.
 *
 * nvcc compiles these layouts and the protocol into users' programs. Any change that an older
 * program's cells would misread must raise PC_MOC_VERSION.
 */
#pragma once

#include "base/compiler.h"
#include "moc.h"

enum {
    PC_MOC_VERSION = 1,
    PC_MOC_SLOTS = 256,
    PC_MOC_LINE = 64,
    PC_MOC_LINES = 4096,
    PC_MOC_INLINE = 40,        /* a payload up to this long sits in its packet */
    PC_MOC_PAYLOAD = 32 << 10, /* and none is longer than this */
    PC_MOC_TEXT = 320,
};

enum pc_moc_kind {
    PC_MOC_EAGER,  /* a whole message, paid for with credit */
    PC_MOC_CREDIT, /* gives `size` of it back */
    PC_MOC_OFFER,  /* a message of `size` bytes, which a near cell may read at `address` */
    PC_MOC_PULL,   /* the receiver takes `size` bytes in all, and is ready for the first `limit` */
    PC_MOC_DATA,   /* the next of them */
    PC_MOC_ABORT,  /* to the sender's host: a line to print, and an exit status in `tag` */
};

struct __attribute__((aligned(16))) pc_moc_packet {
    uint32_t mark;         /* its number in the inbox plus one; stored last */
    uint16_t kind, length; /* of the payload */
    int source;
    int tag; /* in PULL and DATA, the index of the destination's request */
    union {
        char bytes[PC_MOC_INLINE];
        struct {
            int64_t size, limit;
            const void *address;
            int reply; /* the index of the source's request */
        } terms;
    };
    int dest;
};

/* A ring of packets and one of payloads, with many writers and one reader. All zeros is empty. */
struct pc_moc_inbox {
    __attribute__((aligned(128))) uint64_t reserved;
    __attribute__((aligned(128))) uint64_t consumed;
    __attribute__((aligned(128))) struct pc_moc_packet packets[PC_MOC_SLOTS];
    char lines[PC_MOC_LINES][PC_MOC_LINE];
};

/* Where a cell that can only be roused by a packet says so, for the host's census. */
struct __attribute__((aligned(128))) pc_moc_post {
    uint64_t tally; /* 0 while the cell is active; stored last */
    int peer, tag;
    char call[24];
};

/* A tally has these two flags, above the numbers of packets sent and received. */
#define PC_MOC_RESTING ((uint64_t)1 << 63)
#define PC_MOC_FINISHED ((uint64_t)1 << 62)
enum { PC_MOC_COUNT_BITS = 31, PC_MOC_COUNT_MASK = 0x7fffffff };

/* Fixed from the start of the cells to their end. Each rank has a copy. */
struct pc_moc_world {
    int size, hosts;
    int host, first_cell, cells; /* of this process */
    int credit, eager_limit;     /* in bytes, for each pair of ranks */
    size_t store_size;
    void *argument;

    /* In the cells' memory. */
    struct pc_moc_inbox *between; /* for each cell, from cells */
    uint64_t *up_reserved;        /* stands in for up->reserved */
    char *annexes;                /* for each cell, what does not fit its local store */
    size_t annex_size;

    /* In the host's memory, which the cells can reach. */
    struct pc_moc_inbox *down; /* for each place, from the host */
    struct pc_moc_inbox *up;   /* for the host, from cells */
    struct pc_moc_post *posts; /* for each cell */
    uint64_t *stop;            /* once it is set, a cell ends in its next wait or test */
};

enum pc_moc_memory { PC_MOC_CELLS_MEMORY, PC_MOC_HOSTS_MEMORY, PC_MOC_USERS_MEMORY };

/* Each function that can fail returns false, with a description in `trouble`. */
struct pc_moc_backend {
    int version;

    /* Whether so many cells can all run at once. */
    bool (*admit)(const void *program, int cells, size_t store_size, char *trouble);

    /* Zeroed. */
    bool (*allocate)(enum pc_moc_memory kind, size_t size, void **memory, char *trouble);
    void (*release)(enum pc_moc_memory kind, void *memory);

    /* Runs the cells to their end, on a thread of its own. */
    bool (*run)(const void *program, const struct pc_moc_world *world, char *trouble);
};

#ifdef __cplusplus
extern "C" {
#endif

/* MOC_Start_cells and MOC_Alloc_mem for any back end. */
MOC_HOST_API int parcell_start_cells(const struct pc_moc_backend *backend, const void *program,
                                     int cells, size_t store_size, void *argument);
MOC_HOST_API int parcell_alloc_cell_memory(const struct pc_moc_backend *backend, size_t size,
                                           void *baseptr);

#ifdef __cplusplus
}
#endif
