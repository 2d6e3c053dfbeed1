/* For tests that run on both back ends, and in which hosts and cells run the same code. */
#pragma once

#include <moc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MOC_COMM_WORLD
#define IGNORE MOC_STATUS_IGNORE

enum { STORE = 32 << 10, HEAP = 4 << 20 };

/* A GPU may lose what a cell prints, so the code holds the line too. */
__attribute__((noinline, unused)) static MOC_CELL void check_equal(int line, long long got,
                                                                   long long wanted)
{
    if (got == wanted)
        return;
    printf("line %d: got %lld, and should get %lld\n", line, got, wanted);
    MOC_Abort(WORLD, line * 1000 + 1);
}

#define CHECK_EQ(got, wanted) check_equal(__LINE__, (long long)(got), (long long)(wanted))
#define CHECK(condition) CHECK_EQ(!!(condition), 1)

/* What a rank has to work with. */
struct self {
    int rank, size, hosts;
    uint64_t seed;
    unsigned char *store; /* STORE bytes; on a host, ordinary memory */
    unsigned char *heap;  /* HEAP bytes of main memory */
};

/* The cells' argument. A heap for each follows it. */
struct __attribute__((aligned(16))) setting {
    uint64_t seed;
};

static inline MOC_CELL struct self self_of(const MOC_Cell *cell)
{
    struct setting *setting = (struct setting *)cell->argument;
    struct self self = {0,
                        0,
                        cell->hosts,
                        setting->seed,
                        (unsigned char *)cell->store,
                        (unsigned char *)(setting + 1) + (size_t)cell->index * HEAP};
    MOC_Comm_rank(WORLD, &self.rank);
    MOC_Comm_size(WORLD, &self.size);
    return self;
}

static inline struct setting *make_setting(int cells)
{
    struct setting *setting;
    const char *seed = getenv("TEST_SEED");
    MOC_Alloc_mem(sizeof *setting + (size_t)cells * HEAP, &setting);
    setting->seed = seed ? strtoull(seed, NULL, 0) : 1;
    return setting;
}

/* After the cells have started. */
static inline struct self host_self(int hosts, uint64_t seed)
{
    static unsigned char __attribute__((aligned(16))) store[STORE], heap[HEAP];
    struct self self = {0, 0, hosts, seed, store, heap};
    MOC_Comm_rank(WORLD, &self.rank);
    MOC_Comm_size(WORLD, &self.size);
    return self;
}

/* Test data that depends on its seed and its position, and is never 0. */
static inline MOC_CELL unsigned char pattern_byte(int seed, int at)
{
    return (unsigned char)(1 | ((unsigned)at + (unsigned)seed * 40503U) * 2654435761U >> 15);
}

__attribute__((noinline, unused)) static MOC_CELL void fill(unsigned char *bytes, int size,
                                                            int seed)
{
    for (int at = 0; at < size; at++)
        bytes[at] = pattern_byte(seed, at);
}

__attribute__((noinline, unused)) static MOC_CELL bool holds(const unsigned char *bytes, int size,
                                                             int seed)
{
    for (int at = 0; at < size; at++)
        if (bytes[at] != pattern_byte(seed, at))
            return false;
    return true;
}
