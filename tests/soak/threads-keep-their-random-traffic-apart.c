// ranks: 1 3
// threads
#define THREADS 3
#define ROUNDS 8
#include "random-traffic-arrives-whole-and-in-order.c" // NOLINT(bugprone-suspicious-include)
