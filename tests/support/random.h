/* Seeded random numbers for property tests. TEST_SEED in the environment picks another seed. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

struct random {
    uint64_t state;
};

/* Ranks that pass the same stream draw the same numbers. */
static inline struct random random_stream(uint64_t stream)
{
    const char *seed = getenv("TEST_SEED");
    return (struct random){(seed ? strtoull(seed, NULL, 0) : 1) * 0x2545f4914f6cdd1dU + stream};
}

/* SplitMix64. */
static inline uint64_t random_bits(struct random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* Both ends are included. */
static inline int random_between(struct random *random, int least, int most)
{
    uint64_t choices = (uint64_t)((int64_t)most - least) + 1;
    if (most < least || choices == 0)
        abort();
    return least + (int)(random_bits(random) % choices);
}
